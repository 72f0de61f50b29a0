import { z } from "zod";
import { PRESETS } from "../methods/presets.ts";
import { parseWith } from "../model/json.ts";
import { usesExternal } from "../run/conflicts.ts";
import { defaultsFor, resolveSettings } from "../run/settings.ts";

/** The version of `sweep.json` and `report.json`. docs/formats.md describes them. */
export const SWEEP_FORMAT = 1;

const MAX_RUNS = 10_000;

const planFile = z.object({
  format: z.int(),
  /** The settings that all runs share, where they differ from the defaults. */
  choices: z.record(z.string(), z.unknown()),
  /** The first preset is the reference: at each seed, it sets the others' budget of tokens. */
  runs: z.array(z.object({ preset: z.string(), seed: z.number() })).min(1),
});

export type SweepPlan = z.infer<typeof planFile>;
export type Job = SweepPlan["runs"][number];

export function readPlan(name: string, json: { format?: unknown }): SweepPlan {
  if (Number(json.format) > SWEEP_FORMAT) {
    throw new Error(
      `${name} has format ${json.format}, from a newer Stretchlab; this one reads up to ${SWEEP_FORMAT}.`,
    );
  }
  return parseWith(planFile, json, `${name} is not the plan of a sweep`);
}

/** A list such as `0-4,7`. */
export function readSeeds(text: string): number[] {
  return text.split(",").flatMap((part) => {
    const [, from, to = from] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(part) ?? [];
    const length = Number(to) - Number(from) + 1;
    if (!(length > 0)) throw new Error(`"${part}" is not a seed or a range such as 0-4.`);
    if (length > MAX_RUNS) throw new Error(`A sweep has at most ${MAX_RUNS} runs.`);
    return Array.from({ length }, (_, index) => Number(from) + index);
  });
}

/** A run's folder within the sweep's. */
export const folderOf = ({ preset, seed }: Job): string =>
  `runs/${preset.replaceAll("/", "_")}/seed-${seed}`;

export const referenceOf = ({ runs }: SweepPlan): string => runs[0].preset;

/** The presets whose paper is on this domain, or else STRETCH's, if the choices can serve them. */
export function presetsFor({ domain, externalModel }: SweepPlan["choices"]): string[] {
  if (domain === "bargain") return ["stretch", "azr", "r-zero"];
  const at = (home: unknown) =>
    Object.keys(PRESETS).filter((preset) => {
      const settings = defaultsFor({ preset });
      return settings.domain === home && (externalModel || !usesExternal(settings));
    });
  const home = domain === "logic" ? "tools" : domain;
  return at(home).length ? at(home) : at(defaultsFor({}).domain);
}

/** The earlier plan, if any, with presets x seeds added. Each seed's reference run comes first. */
export function extendPlan(
  earlier: SweepPlan | undefined,
  choices: SweepPlan["choices"],
  presets: string[],
  seeds: number[],
): SweepPlan {
  for (const name of ["preset", "seed"]) {
    if (name in choices) throw new Error(`A sweep takes --${name}s, not the setting ${name}.`);
  }
  // Each preset would otherwise run on its own paper's domain.
  const kept: SweepPlan["choices"] = earlier?.choices ?? {
    domain: defaultsFor({ ...choices, preset: presets[0] }).domain,
    ...choices,
  };
  const changed = Object.keys(choices).find((name) => choices[name] !== kept[name]);
  if (changed) {
    throw new Error(
      `This sweep began with ${changed} ${kept[changed] ?? "at its default"}. Keep that, or choose another folder.`,
    );
  }
  const reference = earlier ? referenceOf(earlier) : presets[0];
  const added = [reference, ...presets].flatMap((preset) =>
    seeds.map((seed) => ({ preset, seed })),
  );
  const jobs = new Map([...(earlier?.runs ?? []), ...added].map((job) => [folderOf(job), job]));
  if (jobs.size > MAX_RUNS) throw new Error(`A sweep has at most ${MAX_RUNS} runs.`);
  const runs = [...jobs.values()].sort(
    (a, b) => Number(b.preset === reference) - Number(a.preset === reference),
  );
  const plan = { format: SWEEP_FORMAT, choices: kept, runs };
  // This also refuses a path as the domain, so a sweep.json from elsewhere brings no code.
  for (const job of runs) resolveSettings({ ...kept, ...job });
  return plan;
}
