/** What Skill Self-Play and R-Zero share: each role takes a GRPO update of its own. */
import type { Problem } from "../domains/domain.ts";
import { mean } from "../rl/statistics.ts";
import { updateLearner } from "./learner.ts";
import { type Activity, type ProposalGroup, prefixed } from "./method.ts";
import type { Rollout } from "./policy.ts";
import { describeProposals } from "./propose.ts";
import { keepAnswer, replay } from "./replay.ts";
import type { Solved } from "./solve.ts";
import { optimizerFor, proposing, type Step } from "./step.ts";

/** Proposals for one prompt. */
export const GROUP = 4;

export const answerReward = (matches: boolean, wellFormed: boolean): number =>
  0.9 * Number(matches) + 0.1 * Number(wellFormed);

/** Writes each proposal's advantage into its group. */
export async function* trainProposer(
  at: Step,
  groups: ProposalGroup[],
  rollouts: Rollout[][],
): Activity {
  const { scaffolder } = at.players;
  yield { type: "phase", phase: "update" };
  const { advantages, metrics } = await scaffolder.reinforce(
    rollouts,
    groups.map(({ proposals }) => proposals.map(({ reward }) => reward)),
    proposing(at, "", GROUP),
    { beta: at.settings.beta },
  );
  Object.assign(metrics, await scaffolder.update(optimizerFor(at)));
  for (const [index, { proposals }] of groups.entries()) {
    for (const [place, proposal] of proposals.entries())
      proposal.advantage = advantages[index][place];
  }
  yield { type: "metrics", metrics: prefixed("scaffolder", metrics) };
}

/** GRPO, and then replay of answers that earned the whole reward. */
export async function* trainSolver(at: Step, solved: Solved[], rewards: number[][]): Activity {
  if (!solved.length) return;
  const metrics = yield* updateLearner(at, solved, rewards, at.settings.beta);
  for (const [index, one] of solved.entries()) keepAnswer(at, one, rewards[index].indexOf(1));
  const passRate = mean(solved.map((one) => one.passRate));
  yield { type: "groups", groups: solved.map(({ group }) => group) };
  yield { type: "metrics", metrics: { ...metrics, "learner/pass_rate": passRate } };
  yield* replay(at);
}

export async function* reportGroups(groups: ProposalGroup[], valid: Problem[]): Activity {
  const proposals = groups.flatMap((group) => group.proposals);
  yield { type: "groups", groups };
  yield { type: "metrics", metrics: prefixed("scaffolder", describeProposals(proposals, valid)) };
}
