/** Golden replay: cross-entropy on recent successes. */
import { Random } from "../rl/random.ts";
import { type Role, remember } from "../rl/replay.ts";
import { mean } from "../rl/statistics.ts";
import { type Activity, study } from "./method.ts";
import { type Rollout, sequenceOf } from "./policy.ts";
import type { Solved } from "./solve.ts";
import { optimizerFor, type Step, seedFor } from "./step.ts";

export async function* replay(at: Step): Activity {
  const { settings, players, state } = at;
  const examples = state.replay.filter(({ role }) => !players[role].frozen);
  if (!examples.length || !settings.replayEvery || at.step % settings.replayEvery) return;
  const random = new Random(...seedFor(at, "replay"));
  const losses: number[] = [];
  for (let batch = 0; batch < settings.replayBatches; batch++) {
    yield { type: "phase", phase: "replay" };
    losses.push(
      await study(players, random.sample(examples, settings.replayBatchSize), optimizerFor(at)),
    );
  }
  yield {
    type: "metrics",
    metrics: { "replay/loss": mean(losses), "replay/size": state.replay.length },
  };
}

export function keep({ state, step, settings }: Step, role: Role, rollouts: Rollout[]): void {
  const entries = rollouts.map((rollout) => ({
    role,
    step,
    message: rollout.message,
    text: rollout.text,
    ...sequenceOf(rollout),
  }));
  state.replay = remember(state.replay, entries, settings.replayCapacity);
}

/** The attempt at this place, unless that is -1. */
export function keepAnswer(at: Step, { group, rollouts }: Solved, place: number): void {
  if (place < 0) return;
  group.attempts[place].kept = true;
  keep(at, "learner", [rollouts[place]]);
}
