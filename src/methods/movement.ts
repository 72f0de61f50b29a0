/** One update in real numbers: how it moved each token of a few of the attempts that it was on. */
import type { Distribution } from "../model/engine.ts";
import { standardDeviation } from "../rl/statistics.ts";
import type { Attempt } from "./method.ts";
import { type Policy, type Rollout, sequenceOf } from "./policy.ts";

/** An attempt that was trained on. The advantages of one `batch` were computed together. */
export interface Trained {
  batch: unknown;
  attempt: Attempt;
  rollout: Rollout;
  reward: number;
}

const MAX_WATCHED = 10;

const probabilities = (logprobs: number[]) =>
  logprobs.map((value) => Number(Math.min(1, Math.exp(value)).toPrecision(4)));

/** Call it right after the update. It takes the batch whose rewards differ most, or the two ends of it. */
export async function recordMovement(
  policy: Policy,
  trained: Trained[],
  distribution: Distribution,
): Promise<void> {
  const spreadOf = (batch: Trained[]) => standardDeviation(batch.map(({ reward }) => reward));
  const [widest] = [...Map.groupBy(trained, ({ batch }) => batch).values()]
    .filter((batch) => batch.some(({ attempt }) => attempt.advantage))
    .sort((a, b) => spreadOf(b) - spreadOf(a));
  if (!widest || policy.frozen) return;
  const watched = widest
    .sort((a, b) => b.reward - a.reward)
    .filter((_, at, { length }) => Math.min(at, length - 1 - at) < MAX_WATCHED / 2);
  const sequences = watched.map(({ rollout }) => sequenceOf(rollout));
  const [after, pieces] = [
    await policy.score(sequences, distribution),
    await policy.piecesOf(sequences),
  ];
  for (const [index, { attempt, rollout, reward }] of watched.entries()) {
    attempt.movement = {
      reward,
      tokens: pieces[index],
      before: probabilities(rollout.logprobs),
      after: probabilities(after[index]),
    };
  }
}
