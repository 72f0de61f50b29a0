/** Runs are named by how their settings differ. */
import { nameOfDomain } from "../domains/modules.ts";
import type { RunRecord } from "../run/records.ts";
import { changedSettings, type Settings } from "../run/settings.ts";

/** A sweep gives each seed its own budget of tokens, so neither tells runs apart. */
const BY_SEED = ["preset", "seed", "tokens"];

/** One name for each. Runs that differ only in their seeds get the same. */
export function nameRuns(records: RunRecord[]): string[] {
  const varies = (name: keyof Settings) =>
    records.some(({ settings }) => settings[name] !== records[0].settings[name]);
  const varying = new Set(
    Object.keys(records[0]?.settings ?? {}).filter((name) => varies(name as keyof Settings)),
  );
  return records.map(({ settings, forkedAt, ownMethod }) => {
    const { domain: _, ...changed } = changedSettings(settings);
    const differences = Object.entries(changed)
      .filter(([name]) => varying.has(name) && !BY_SEED.includes(name))
      .map(([name, value]) => `${name} ${value}`);
    return [
      (ownMethod ?? settings.preset) +
        (varying.has("domain") ? ` on ${nameOfDomain(settings.domain)}` : ""),
      ...differences,
      ...(forkedAt === undefined ? [] : [`forked at ${forkedAt}`]),
    ].join(", ");
  });
}
