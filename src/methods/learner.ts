/** The Learner's GRPO update. */
import type { Activity, Metrics } from "./method.ts";
import { recordMovement } from "./movement.ts";
import type { Solved } from "./solve.ts";
import { answering, optimizerFor, type Step } from "./step.ts";

/** `rewards` is [problem][attempt]. It writes each advantage into its attempt, and gives the metrics. */
export async function* updateLearner(
  at: Step,
  solved: Solved[],
  rewards: number[][],
  beta = 0,
): Activity<Metrics> {
  const { learner } = at.players;
  const distribution = answering(at, "attempts");
  yield { type: "phase", phase: "update" };
  const groups = solved.map(({ rollouts }) => rollouts);
  const { advantages, metrics } = await learner.reinforce(groups, rewards, distribution, { beta });
  Object.assign(metrics, await learner.update(optimizerFor(at)));
  const trained = solved.flatMap(({ group, rollouts }, batch) => {
    group.kind = "attempts";
    return rollouts.map((rollout, place) => {
      const attempt = Object.assign(group.attempts[place], { advantage: advantages[batch][place] });
      return { batch, attempt, rollout, reward: rewards[batch][place] };
    });
  });
  await recordMovement(learner, trained, distribution);
  return metrics;
}
