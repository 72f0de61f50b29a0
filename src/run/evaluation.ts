import type { Problem } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { AttemptGroup, Metrics } from "../methods/method.ts";
import type { Policy } from "../methods/policy.ts";
import { solve } from "../methods/solve.ts";
import { interval, share } from "../rl/statistics.ts";

export interface Accuracy {
  accuracy: number;
  count: number;
  /** 95%. */
  interval: [number, number];
}

export interface Evaluation extends Accuracy {
  levels: Record<string, Accuracy>;
}

/** The share of problems with a right answer among their attempts. */
function accuracyOf(groups: AttemptGroup[]): Accuracy {
  const accuracy = share(groups, ({ attempts }) => attempts.some(({ correct }) => correct));
  return { accuracy, count: groups.length, interval: interval(accuracy, groups.length) };
}

/** Greedy accuracy or, given `sampled`, pass@k at temperature 1. */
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
  const groups = (await solve(players, "evaluation", problems, sampling)).map(({ group }) => group);
  const levels = [...new Set(groups.map(({ level }) => level))].map((level) => [
    level,
    accuracyOf(groups.filter((group) => group.level === level)),
  ]);
  return { result: { ...accuracyOf(groups), levels: Object.fromEntries(levels) }, groups };
}

export const LEVEL_PREFIX = "eval/accuracy/level_";

export const evaluationMetrics = ({ accuracy, count, levels }: Evaluation): Metrics => ({
  "eval/accuracy": accuracy,
  "eval/count": count,
  ...Object.fromEntries(
    Object.entries(levels).map(([level, result]) => [LEVEL_PREFIX + level, result.accuracy]),
  ),
});
