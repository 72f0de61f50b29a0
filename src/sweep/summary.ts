import { mean, sum } from "../rl/statistics.ts";
import { ksOf, PASS_PREFIX } from "../run/evaluation.ts";
import { solvedGoalposts } from "../run/goalposts.ts";
import type { MetricsRow } from "../run/records.ts";

export interface FinishedRun {
  preset: string;
  seed: number;
  device: string;
  rows: MetricsRow[];
}

export const BARGAINING = ["success", "turns", "price"] as const;
export type Bargaining = (typeof BARGAINING)[number];

/** A run in a few figures. A list holds the mean of each fifth of the steps. */
export interface RunSummary extends Omit<FinishedRun, "rows"> {
  steps: number;
  tokens: number;
  start: number;
  end: number;
  /** At the first and the last step, by k. */
  passAt: Record<string, [number, number]>;
  /** How many there are, and those that any evaluation solved. */
  goalposts?: { count: number; solved: number[] };
  /** Effective skills after the first fifth of the steps and at the end, and the changes in all. */
  skills?: { effective: [number, number]; active: number; induced: number; retired: number };
  /** Against held-out personas, at the first and the last step. */
  unseen?: Record<Bargaining, number[]>;
  valid: number[];
  labelAccuracy: number[];
  passRate: number[];
  problemLength: number[];
  solutionLength: number[];
}

const PARTS = 5;

export function summarize({ rows, ...run }: FinishedRun): RunSummary {
  const last = rows[rows.length - 1];
  const ends = (name: string): [number, number] => [rows[0][name], last[name]];
  const fifths = (name: string) =>
    Array.from({ length: PARTS }, (_, part) =>
      mean(
        rows
          .filter(({ step }) => Math.ceil((PARTS * step) / last.step) === part + 1)
          .flatMap((row) => row[name] ?? []),
      ),
    );
  return {
    ...run,
    steps: last.step,
    tokens: last.tokens,
    start: rows[0]["eval/accuracy"],
    end: last["eval/accuracy"],
    passAt: Object.fromEntries(ksOf(last).map((k) => [k, ends(PASS_PREFIX + k)])),
    ...("goalposts/count" in last && {
      goalposts: {
        count: last["goalposts/count"],
        solved: [...solvedGoalposts(rows).keys()].sort((a, b) => a - b),
      },
    }),
    ...("skills/effective" in last && {
      skills: {
        effective: [
          rows[Math.ceil(last.step / PARTS)]["skills/effective"],
          last["skills/effective"],
        ],
        active: last["skills/active"],
        induced: sum(rows.flatMap((row) => row["skills/induced"] ?? [])),
        retired: sum(rows.flatMap((row) => row["skills/retired"] ?? [])),
      },
    }),
    ...("eval/unseen/success" in last && {
      unseen: {
        success: ends("eval/unseen/success"),
        turns: ends("eval/unseen/turns"),
        price: ends("eval/unseen/price"),
      },
    }),
    labelAccuracy: fifths("labels/accuracy"),
    valid: fifths("scaffolder/valid"),
    passRate: fifths("scaffolder/pass_rate"),
    problemLength: fifths("scaffolder/length"),
    solutionLength: fifths("completions/mean_length"),
  };
}

/** For each seed that both presets have run, by how much the first one's figure is higher. */
export function leads(
  runs: RunSummary[],
  [preset, rival]: [string, string],
  figure: (run: RunSummary) => number = ({ end }) => end,
): number[] {
  const rivals = new Map(runs.filter((run) => run.preset === rival).map((run) => [run.seed, run]));
  return runs
    .filter((run) => run.preset === preset)
    .flatMap((own) => {
      const other = rivals.get(own.seed);
      return other ? figure(own) - figure(other) : [];
    });
}

/** Each preset's runs, in the order in which the presets first appear. */
export const byPreset = <Run extends { preset: string }>(runs: Run[]): Map<string, Run[]> =>
  Map.groupBy(runs, ({ preset }) => preset);
