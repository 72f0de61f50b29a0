/**
 * STRETCH (Yu, Lee and Feng, arXiv 2609.18642). One LoRA plays both roles.
 *
 * Where this fills in what the paper leaves open:
 * - A grammar and a solver check proposals and answers; there is no judge model.
 * - The Learner's attempts are sampled hot, under a mask, so that it tries more answers.
 * - A dialogue is rewarded as a whole. With `continuations`, a reply is valued as in the paper.
 * - The replay buffer takes right answers to problems that are not yet too easy.
 *
 * Where the default departs from it, and `stretch/paper` does not:
 * - `reuseProbes`: the Learner trains on its probes, so a step has one round and one update.
 * - `steering`: a proposal's end is pushed later when it was too easy, and earlier when too hard.
 * - `repetitionPenalty`: proposals of one template split their reward.
 * - `proposalWeight`: the Scaffolder's GRPO term is small beside the Learner's.
 * - `replayProposals` is off, and the `schedule` holds the learning rate for longer.
 */
import type { Problem } from "../domains/domain.ts";
import { Random } from "../rl/random.ts";
import { share } from "../rl/statistics.ts";
import { zoneOf } from "../rl/zones.ts";
import { updateLearner } from "./learner.ts";
import { type Activity, type Proposal, prefixed, rewardOf } from "./method.ts";
import { describeProposals, faultOf, propose, templateOf, validProblems } from "./propose.ts";
import { keep, keepAnswer, replay } from "./replay.ts";
import type { MethodSettings } from "./settings.ts";
import { attempt, probeEach, type Solved } from "./solve.ts";
import { optimizerFor, proposing, type Step, seedFor, trainsScaffolder } from "./step.ts";

/** p(1 - p), times 4, when the target is one half. Its peak of 1 is at the target. */
export const stretchReward = (passRate: number, target: number): number =>
  (passRate / target) ** (2 * target) * ((1 - passRate) / (1 - target)) ** (2 * (1 - target));

/**
 * What a valid proposal earns. `alike` counts the proposals of its template, itself included, and
 * `headroom` the domain's levels above its own.
 */
export function scoreProposal(
  { passRate, alike, headroom }: { passRate: number; alike: number; headroom: number },
  { target, steering, binaryReward, repetitionPenalty }: MethodSettings,
) {
  const seen = binaryReward && passRate > 0 && passRate < 1 ? target : passRate;
  return {
    reward: stretchReward(seen, target) / (repetitionPenalty ? alike : 1),
    // Near the top level it steers back, or a Learner that solves everything would drive it past.
    endWeight: steering * (headroom > 1 ? target - seen : target),
  };
}

export async function* stretchStep(at: Step): Activity {
  const { problemSource, reuseProbes } = at.settings;
  if (problemSource !== "scaffolder") {
    yield* trainLearner(at, yield* attempt(at, await generateProblems(at, problemSource)));
  } else if (reuseProbes) {
    yield* trainLearner(at, yield* trainScaffolder(at));
  } else {
    const probed = yield* trainScaffolder(at);
    yield { type: "groups", groups: probed.map(({ group }) => group) };
    yield* trainLearner(at, yield* attempt(at, yield* writeProblems(at)));
  }
  yield* replay(at);
}

/**
 * The Scaffolder writes versions of one context, and is rewarded for those that split the Learner.
 * Returns the Learner's probes.
 */
async function* trainScaffolder(at: Step): Activity<Solved[]> {
  const { settings, players, verifier } = at;
  yield { type: "phase", phase: "propose" };
  const [context] = await verifier.contexts(seedFor(at, "scaffold"), 1);
  const [{ rollouts, validations }] = await propose(
    at,
    [context],
    proposing(at, "scaffold", settings.problems),
  );

  const problems = validProblems(validations);
  const { distinct: probed, each } = yield* probeEach(at, problems);
  const [{ max }] = (await verifier.info()).axes;
  const proposals = validations.map((validation, index): Proposal => {
    const { text, tokens } = rollouts[index];
    const written = { text, tokens: tokens.length };
    if (!validation.valid) return { ...written, ...faultOf(validation), reward: 0 };
    const { problem } = validation;
    const passRate = each[problems.indexOf(problem)]?.passRate ?? 0;
    const alike = problems.filter((other) => templateOf(other) === templateOf(problem)).length;
    return {
      ...written,
      valid: true,
      level: problem.level,
      passRate,
      ...scoreProposal({ passRate, alike, headroom: max - problem.level }, settings),
    };
  });

  if (trainsScaffolder(settings)) {
    yield { type: "phase", phase: "update" };
    const { advantages, metrics } = await players.scaffolder.reinforce(
      [rollouts],
      [proposals.map(({ reward }) => reward)],
      proposing(at, "scaffold", settings.problems),
      { scale: settings.proposalWeight, ends: proposals.map(({ endWeight = 0 }) => endWeight) },
    );
    for (const [index, advantage] of advantages[0].entries())
      proposals[index].advantage = advantage;
    // On a shared adapter, reused probes must meet the weights that sampled them: one joint update.
    if (!settings.reuseProbes || players.scaffolder !== players.learner) {
      Object.assign(metrics, await players.scaffolder.update(optimizerFor(at)));
    }
    const stretching = rollouts.filter(
      (_, index) => zoneOf(proposals[index].passRate ?? 0) === "stretch",
    );
    if (settings.replayProposals) keep(at, "scaffolder", stretching);
    yield { type: "metrics", metrics: prefixed("scaffolder", metrics) };
  }
  yield { type: "groups", groups: [{ kind: "proposals", prompt: context.prompt, proposals }] };
  yield {
    type: "metrics",
    metrics: prefixed("scaffolder", describeProposals(proposals, problems)),
  };
  return probed;
}

/** The updated Scaffolder writes the Learner's problems, each for a fresh context. */
async function* writeProblems(at: Step): Activity<Problem[]> {
  yield { type: "phase", phase: "propose" };
  const contexts = await at.verifier.contexts(seedFor(at, "pose"), at.settings.problems);
  const written = await propose(at, contexts, proposing(at, "pose", 1));
  return validProblems(written.flatMap(({ validations }) => validations));
}

/** A control's problems, from the domain's generator. */
async function generateProblems(at: Step, source: "easy" | "hard" | "uniform"): Promise<Problem[]> {
  const [{ min, max }] = (await at.verifier.info()).axes;
  const [low, high] = { easy: [min, min], hard: [max, max], uniform: [min, max] }[source];
  const seed = seedFor(at, "pose");
  const random = new Random(...seed);
  const levels = Array.from({ length: at.settings.problems }, () => random.integer(low, high));
  return (await at.verifier.examples(seed, levels)).map(({ problem }) => problem);
}

async function* trainLearner(at: Step, attempted: Solved[]): Activity {
  const solved = attempted.filter(({ rollouts }) => rollouts.length);
  const groups = solved.map(({ group }) => group);
  const rewards = groups.map(({ attempts }) => attempts.map(rewardOf));
  const metrics = yield* updateLearner(at, solved, rewards);
  for (const one of solved.filter(({ passRate }) => zoneOf(passRate) !== "too_easy"))
    keepAnswer(
      at,
      one,
      one.group.attempts.findIndex(({ correct }) => correct),
    );
  const dropped = share(
    groups.flatMap(({ attempts }) => attempts),
    (one) => Boolean(one.dropped),
  );
  yield { type: "groups", groups };
  yield { type: "metrics", metrics: { ...metrics, "learner/dropped": dropped } };
}
