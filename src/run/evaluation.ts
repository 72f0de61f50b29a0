import { type BargainMeasures, bargainOf } from "../domains/bargain/measures.ts";
import { cellAccuracyOf } from "../domains/cells.ts";
import type { Problem } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import { type AttemptGroup, type Metrics, prefixed } from "../methods/method.ts";
import type { Policy } from "../methods/policy.ts";
import { solve } from "../methods/solve.ts";
import { mean, passAtK, type Rate, rateOf } from "../rl/statistics.ts";

export interface Evaluation extends Rate {
  levels: Record<string, Rate>;
  /** How many problems left no room for an answer in the model's context. They count as wrong. */
  tooLong: number;
  /** The share of cells that are right, where answers are grids. */
  cellAccuracy?: number;
  /** Of all the dialogues, and of those with sellers of a kind that training never meets. */
  bargain?: BargainMeasures;
  unseen?: BargainMeasures;
}

/** The share of problems with a right answer among their attempts. */
const accuracyOf = (groups: AttemptGroup[]): Rate =>
  rateOf(groups.map((group) => rightIn(group) > 0));

export const rightIn = ({ attempts }: AttemptGroup): number =>
  attempts.filter(({ correct }) => correct).length;

/** Greedy accuracy or, given `sampled`, pass@k at temperature 1. The groups are in order. */
export async function evaluate(
  players: { policy: Policy; verifier: Verifier },
  problems: Problem[],
  maxTokens: number,
  sampled?: { k: number; seed: number },
): Promise<{ result: Evaluation; groups: AttemptGroup[] }> {
  const sampling = {
    count: sampled?.k ?? 1,
    temperature: sampled ? 1 : 0,
    maxTokens,
    seed: [sampled?.seed ?? 0, "evaluate"],
  };
  const solved = await solve(players, "evaluation", problems, sampling);
  const groups = solved.map(({ group }) => group);
  const levels = [...new Set(groups.map(({ level }) => level))].map((level) => [
    level,
    accuracyOf(groups.filter((group) => group.level === level)),
  ]);
  const tooLong = solved.filter(({ rollouts }) => !rollouts.length).length;
  const attempts = groups.flatMap((group) => group.attempts);
  const { bargain: unseen } = bargainOf(
    solved.flatMap(({ problem, group }) => (problem.unseen ? group.attempts : [])),
  );
  const own = { ...cellAccuracyOf(attempts), ...bargainOf(attempts), ...(unseen && { unseen }) };
  return {
    result: { ...accuracyOf(groups), levels: Object.fromEntries(levels), tooLong, ...own },
    groups,
  };
}

export const LEVEL_PREFIX = "eval/accuracy/level_";

export const evaluationMetrics = ({
  accuracy,
  count,
  levels,
  tooLong,
  cellAccuracy,
  bargain,
  unseen,
}: Evaluation): Metrics => ({
  "eval/accuracy": accuracy,
  "eval/count": count,
  ...(cellAccuracy !== undefined && { "eval/cell_accuracy": cellAccuracy }),
  ...prefixed("eval/bargain", { ...bargain }),
  ...prefixed("eval/unseen", { ...unseen }),
  ...(tooLong > 0 && { "eval/too_long": tooLong }),
  ...Object.fromEntries(
    Object.entries(levels).map(([level, result]) => [LEVEL_PREFIX + level, result.accuracy]),
  ),
});

export const PASS_PREFIX = "eval/pass@";
const KS = [1, 2, 5, 10, 20, 50, 100];

/** The unbiased estimates from `samples` attempts on each problem. */
export const passMetrics = (groups: AttemptGroup[], samples: number): Metrics =>
  Object.fromEntries(
    [...KS.filter((k) => k < samples), samples].map((k) => [
      PASS_PREFIX + k,
      mean(groups.map((group) => passAtK(samples, rightIn(group), k))),
    ]),
  );

/** The k for which a step measured pass@k. */
export const ksOf = (row: Metrics): number[] =>
  Object.keys(row)
    .filter((name) => name.startsWith(PASS_PREFIX))
    .map((name) => Number(name.slice(PASS_PREFIX.length)));
