/** Settings in a link. It comes from anyone, so it names no file, module or unlisted model. */
import { isBuiltIn } from "../domains/names.ts";
import { CATALOG } from "../model/catalog.ts";
import { LEXICAL } from "../model/location.ts";
import { changedSettings, readValue, resolveSettings, type Settings } from "./settings.ts";

function canBeLinked(name: string, value: unknown): boolean {
  if (name === "model") return CATALOG.has(String(value));
  if (name === "domain") return isBuiltIn(String(value));
  if (name === "embedder") return value === LEXICAL;
  return !/^(data.*|adapter|goalpostFile|skills)$/.test(name);
}

/** Throws unless they are valid together. */
export function readLinked(entries: [string, string][]): Record<string, unknown> {
  const choices = Object.fromEntries(entries.map(([name, text]) => [name, readValue(text)]));
  const refused = Object.keys(choices).find((name) => !canBeLinked(name, choices[name]));
  if (refused) throw new Error(`A link cannot hold this ${refused}: ${choices[refused]}.`);
  resolveSettings(choices);
  return choices;
}

export function writeLinked(settings: Settings): URLSearchParams {
  const { preset, seed } = settings;
  const entries = Object.entries({ preset, seed, ...changedSettings(settings) }).map(
    ([name, value]): [string, string] => [name, String(value)],
  );
  readLinked(entries);
  return new URLSearchParams(entries);
}
