import { mean, meanInterval } from "../rl/statistics.ts";
import { percent } from "../run/format.ts";
import { judgeClaims } from "./claims.ts";
import { drawCurves } from "./curves.ts";
import { referenceOf, SWEEP_FORMAT, type SweepPlan } from "./plan.ts";
import {
  BARGAINING,
  byPreset,
  type FinishedRun,
  leads,
  type RunSummary,
  summarize,
} from "./summary.ts";

const table = (header: string[], rows: (string | number)[][]): string =>
  [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

const signed = (share: number) => `${share < 0 ? "-" : "+"}${Math.abs(100 * share).toFixed(1)}`;

export function withInterval(bySeed: number[], unit = "points"): string {
  if (!bySeed.length) return "";
  const range = bySeed.length > 1 ? meanInterval(bySeed).map(signed).join(" to ") : "one seed";
  return `${signed(mean(bySeed))}${unit === "%" ? unit : ""} (${range})`;
}

function accuracyTable(runs: RunSummary[], reference: string): string {
  const rows = [...byPreset(runs)].map(([preset, seeds]) => [
    `\`${preset}\``,
    Math.round(mean(seeds.map(({ steps }) => steps))),
    Math.round(mean(seeds.map(({ tokens }) => tokens))).toLocaleString("en"),
    percent(mean(seeds.map(({ start }) => start))),
    percent(mean(seeds.map(({ end }) => end))),
    seeds.map(({ seed, end }) => `${seed}: ${(100 * end).toFixed(1)}`).join(", "),
    preset === reference ? "" : withInterval(leads(runs, [reference, preset])),
  ]);
  return table(
    ["preset", "steps", "tokens", "start", "end", "end by seed", `lead of \`${reference}\``],
    rows,
  );
}

function samplingSection(runs: RunSummary[]): string[] {
  const sampled = runs.filter(({ passAt }) => 1 in passAt);
  if (!sampled.length) return [];
  const ks = [...new Set([1, Math.max(...Object.keys(sampled[0].passAt).map(Number))])];
  const rows = [...byPreset(sampled)].map(([preset, seeds]) => [
    `\`${preset}\``,
    ...ks.map((k) => {
      const [from, to] = [0, 1].map((end) =>
        percent(mean(seeds.map(({ passAt }) => passAt[k]?.[end]))),
      );
      return `${from} to ${to} (${seeds.map(({ passAt }) => (100 * passAt[k]?.[1]).toFixed(1)).join(", ")})`;
    }),
    seeds
      .map(({ goalposts }) => (goalposts ? `${goalposts.solved.length}/${goalposts.count}` : "–"))
      .join(", "),
  ]);
  return [
    "## pass@k and goalposts",
    "Means over seeds from start to end, with each seed's end. A goalpost counts once any evaluation has solved it.",
    table(["preset", ...ks.map((k) => `pass@${k}`), "goalposts by seed"], rows),
  ];
}

function bargainSection(runs: RunSummary[]): string[] {
  const rows = [...byPreset(runs.filter(({ unseen }) => unseen))].map(([preset, seeds]) => [
    `\`${preset}\``,
    ...BARGAINING.map((name) => {
      const at = (end: number) => seeds.map(({ unseen }) => unseen?.[name][end] ?? Number.NaN);
      const shown = (value: number) => value.toFixed(name === "turns" ? 2 : 3);
      return `${shown(mean(at(0)))} to ${shown(mean(at(1)))} (${at(1).map(shown).join(", ")})`;
    }),
  ]);
  if (!rows.length) return [];
  return [
    "## Against held-out personas",
    "Means over seeds from start to end, with each seed's end.",
    table(["preset", "SR", "AT", "PG"], rows),
  ];
}

function skillSection(runs: RunSummary[]): string[] {
  const rows = [...byPreset(runs)].flatMap(([preset, seeds]) => {
    const all = seeds.flatMap(({ skills }) => skills ?? []);
    const effective = all.map((one) => one.effective.map((count) => count.toFixed(1)).join(" to "));
    const counts = (["active", "induced", "retired"] as const).map((name) =>
      all.map((one) => one[name]),
    );
    return all.length
      ? [[`\`${preset}\``, ...[effective, ...counts].map((cells) => cells.join(", "))]]
      : [];
  });
  if (!rows.length) return [];
  return [
    "## Skills",
    "By seed. Effective skills are after the first fifth of the steps, and at the end.",
    table(["preset", "effective", "active", "induced", "retired"], rows),
  ];
}

function scaffolderTable(runs: RunSummary[]): string {
  const posing = runs.filter(({ valid }) => valid.some(Number.isFinite));
  const rows = [...byPreset(posing)].map(([preset, seeds]) => {
    const fifths = (name: "passRate" | "valid" | "problemLength", scale: number) =>
      seeds[0][name]
        .map((_, part) => mean(seeds.map((run) => run[name][part]).filter(Number.isFinite)))
        .map((value) => (Number.isFinite(value) ? (scale * value).toFixed(0) : "–"))
        .join(", ");
    return [
      `\`${preset}\``,
      fifths("passRate", 100),
      fifths("valid", 100),
      fifths("problemLength", 1),
    ];
  });
  return table(["preset", "pass rate, %", "valid, %", "length, tokens"], rows);
}

/** The report's files by name. The runs are in the plan's order. */
export function writeReport(plan: SweepPlan, finished: FinishedRun[]): Record<string, string> {
  const runs = finished.map(summarize);
  const claims = judgeClaims(runs);
  const adapters = [...new Set(runs.map(({ device }) => device))];
  const text = [
    "# Sweep report",
    `${runs.length} of ${plan.runs.length} runs have finished. Their adapters, and the settings that differ from the defaults:`,
    `    ${JSON.stringify({ adapters, settings: plan.choices })}`,
    "## Held-out greedy accuracy",
    "Tokens are those sampled in self-play, probes included. A lead is in points, seed by seed, with the 95% interval of its mean.",
    accuracyTable(runs, referenceOf(plan)),
    "The line is the mean over seeds and the band is their range. The dashed line is the first preset.",
    "![Held-out accuracy against tokens](tokens.svg)",
    "![Held-out accuracy against steps](steps.svg)",
    ...samplingSection(runs),
    ...bargainSection(runs),
    ...skillSection(runs),
    "## The Scaffolder",
    "Means over seeds, for each fifth of the steps.",
    scaffolderTable(runs),
    "## The paper's claims",
    "A claim is reproduced when its 95% interval over seeds lies above 0, and not reproduced when it lies below +3, or below the paper's lead where that is smaller.",
    table(
      ["claim", "paper", "here", "seeds", "verdict"],
      claims.map(({ text, paper = "", bySeed, unit, verdict }) => [
        text,
        paper,
        withInterval(bySeed, unit) || "not run",
        bySeed.length,
        verdict,
      ]),
    ),
  ];
  return {
    "report.md": `${text.join("\n\n")}\n`,
    "report.json": `${JSON.stringify({ format: SWEEP_FORMAT, runs, claims })}\n`,
    "steps.svg": drawCurves(byPreset(finished), "step"),
    "tokens.svg": drawCurves(byPreset(finished), "tokens"),
  };
}
