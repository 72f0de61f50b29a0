import { mean, standardDeviation } from "./statistics.ts";

/** GRPO's advantages. Equal rewards give exact zeros, whatever the rounding of their mean. */
export function groupAdvantages(rewards: readonly number[]): number[] {
  if (rewards.every((reward) => reward === rewards[0])) return rewards.map(() => 0);
  const centre = mean(rewards);
  const scale = standardDeviation(rewards) + 1e-4;
  return rewards.map((reward) => (reward - centre) / scale);
}
