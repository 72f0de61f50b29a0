/**
 * STRETCH (Yu, Lee and Feng, arXiv 2609.18642). One LoRA plays both roles.
 *
 * Where this departs from the paper, or fills in what it leaves open:
 * - A grammar and a solver check proposals and answers; there is no judge model.
 * - The Learner's problems are written for fresh contexts, one each.
 * - The Learner's attempts are sampled hotter than the probes, so that a model which is sure of a
 *   wrong answer still finds the right one.
 * - The replay buffer takes proposals in the stretch zone, and right answers to problems that are
 *   not yet too easy.
 */
import type { Context, Problem, Validation } from "../domains/domain.ts";
import { Random } from "../rl/random.ts";
import { type Role, remember } from "../rl/replay.ts";
import { cosineSchedule } from "../rl/schedule.ts";
import { mean, share } from "../rl/statistics.ts";
import { ZONES, zoneOf } from "../rl/zones.ts";
import { type Activity, type Proposal, prefixed, type StepContext } from "./method.ts";
import { type Rollout, sequenceOf } from "./policy.ts";
import type { MethodSettings } from "./settings.ts";
import { solve } from "./solve.ts";

type Step = StepContext<MethodSettings>;

/** p(1 - p), times 4, when the target is one half. Its peak of 1 is at the target. */
export const stretchReward = (passRate: number, target: number): number =>
  (passRate / target) ** (2 * target) * ((1 - passRate) / (1 - target)) ** (2 * (1 - target));

export async function* stretchStep(at: Step): Activity {
  const { problemSource, replayEvery } = at.settings;
  if (problemSource === "scaffolder") yield* trainScaffolder(at);
  yield* trainLearner(at, yield* poseProblems(at));
  if (replayEvery > 0 && at.step % replayEvery === 0) yield* replay(at);
}

/**
 * The Scaffolder writes versions of one context, and is rewarded for those that split the Learner.
 */
async function* trainScaffolder(at: Step): Activity {
  const { settings, policy, verifier } = at;
  yield { type: "phase", phase: "propose" };
  const [context] = await verifier.contexts(seedFor(at, "scaffold"), 1);
  const [{ rollouts, validations }] = await propose(at, "scaffold", [context], settings.problems);

  yield { type: "phase", phase: "probe" };
  const problems = new Map(validProblems(validations).map((problem) => [problem.prompt, problem]));
  const probed = await solve(at, "probes", [...problems.values()], {
    count: settings.attempts,
    temperature: settings.probeTemperature,
    minP: settings.answerMinP,
    maxTokens: settings.maxAnswerTokens,
    seed: seedFor(at, "probe"),
  });
  const passRates = new Map(probed.map(({ problem, passRate }) => [problem.prompt, passRate]));
  const proposals = validations.map((validation, index): Proposal => {
    const { text, tokens } = rollouts[index];
    const written = { text, tokens: tokens.length, advantage: 0 };
    if (!validation.valid) return { ...written, ...validation, reward: 0 };
    const { prompt, level } = validation.problem;
    const passRate = passRates.get(prompt) ?? 0;
    return {
      ...written,
      valid: true,
      level,
      passRate,
      reward: stretchReward(passRate, settings.target),
    };
  });

  if (settings.trainScaffolder) {
    yield { type: "phase", phase: "update" };
    const rewards = [proposals.map(({ reward }) => reward)];
    const { advantages, metrics } = await policy.reinforce(
      [rollouts],
      rewards,
      proposing(at),
      optimizerFor(at),
    );
    for (const [index, advantage] of advantages[0].entries())
      proposals[index].advantage = advantage;
    keep(
      at,
      "scaffolder",
      rollouts.filter((_, index) => zoneOf(proposals[index].passRate ?? 0) === "stretch"),
    );
    yield { type: "metrics", metrics: prefixed("scaffolder", metrics) };
  }
  yield {
    type: "groups",
    groups: [
      { kind: "proposals", prompt: context.prompt, proposals },
      ...probed.map(({ group }) => group),
    ],
  };
  yield {
    type: "metrics",
    metrics: prefixed("scaffolder", describe(proposals, validProblems(validations))),
  };
}

/** The Learner's problems: from the updated Scaffolder or, in a control, from the generator. */
async function* poseProblems(at: Step): Activity<Problem[]> {
  const { settings, verifier } = at;
  const seed = seedFor(at, "pose");
  yield { type: "phase", phase: "propose" };
  if (settings.problemSource === "scaffolder") {
    const written = await propose(at, "pose", await verifier.contexts(seed, settings.problems), 1);
    return validProblems(written.flatMap(({ validations }) => validations));
  }
  const [{ min, max }] = (await verifier.info()).axes;
  const [low, high] = { easy: [min, min], hard: [max, max], uniform: [min, max] }[
    settings.problemSource
  ];
  const random = new Random(...seed);
  const levels = Array.from({ length: settings.problems }, () => random.integer(low, high));
  return (await verifier.examples(seed, levels)).map(({ problem }) => problem);
}

async function* trainLearner(at: Step, problems: Problem[]): Activity {
  const { settings, policy } = at;
  const exploring = { temperature: settings.attemptTemperature, minP: settings.answerMinP };
  yield { type: "phase", phase: "attempt" };
  const solved = await solve(at, "attempts", problems, {
    count: settings.attempts,
    ...exploring,
    maxTokens: settings.maxAnswerTokens,
    seed: seedFor(at, "attempt"),
  });

  yield { type: "phase", phase: "update" };
  const { advantages, metrics } = await policy.reinforce(
    solved.map(({ rollouts }) => rollouts),
    solved.map(({ group }) => group.attempts.map(({ correct }) => Number(correct))),
    exploring,
    optimizerFor(at),
  );
  for (const [index, { group, rollouts, passRate }] of solved.entries()) {
    for (const [attempt, advantage] of advantages[index].entries())
      group.attempts[attempt].advantage = advantage;
    const right = rollouts.find((_, attempt) => group.attempts[attempt].correct);
    if (right && zoneOf(passRate) !== "too_easy") keep(at, "learner", [right]);
  }
  yield { type: "groups", groups: solved.map(({ group }) => group) };
  yield { type: "metrics", metrics };
}

/** Golden replay: cross-entropy on both roles' recent successes. */
async function* replay(at: Step): Activity {
  const { settings, policy, state } = at;
  if (!state.replay.length) return;
  const random = new Random(...seedFor(at, "replay"));
  const losses: number[] = [];
  for (let batch = 0; batch < settings.replayBatches; batch++) {
    yield { type: "phase", phase: "replay" };
    losses.push(
      await policy.imitate(random.sample(state.replay, settings.replayBatchSize), optimizerFor(at)),
    );
  }
  yield {
    type: "metrics",
    metrics: { "replay/loss": mean(losses), "replay/size": state.replay.length },
  };
}

async function propose(at: Step, purpose: string, contexts: Context[], count: number) {
  const groups = await at.policy.sample(
    contexts.map(({ prompt }) => prompt),
    {
      count,
      ...proposing(at),
      maxTokens: at.settings.maxProposalTokens,
      seed: seedFor(at, purpose),
    },
  );
  const cutOff: Validation = { valid: false, reason: "It was cut off at the token limit." };
  return Promise.all(
    groups.map(async (rollouts, index) => {
      const checked = await at.verifier.validate(
        contexts[index],
        rollouts.map(({ text }) => text),
      );
      return {
        rollouts,
        validations: rollouts.map(({ finished }, at) => (finished ? checked[at] : cutOff)),
      };
    }),
  );
}

function describe(proposals: Proposal[], valid: Problem[]) {
  const passRates = proposals.flatMap(({ passRate }) => passRate ?? []);
  const zones = ZONES.map((zone) => [
    zone,
    passRates.filter((rate) => zoneOf(rate) === zone).length / proposals.length,
  ]);
  return {
    valid: share(proposals, (proposal) => proposal.valid),
    pass_rate: mean(passRates),
    length: mean(proposals.map(({ tokens }) => tokens)),
    level: mean(valid.map(({ level }) => level)),
    distinct: new Set(valid.map(({ key }) => key)).size / valid.length,
    ...Object.fromEntries(zones),
  };
}

function keep({ state, step, settings }: Step, role: Role, rollouts: Rollout[]): void {
  const entries = rollouts.map((rollout) => ({ role, step, ...sequenceOf(rollout) }));
  state.replay = remember(state.replay, entries, settings.replayCapacity);
}

const validProblems = (validations: Validation[]): Problem[] =>
  validations.flatMap((validation) => (validation.valid ? validation.problem : []));

const proposing = ({ settings }: Step) => ({
  temperature: settings.proposalTemperature,
  minP: settings.proposalMinP,
});

const seedFor = ({ settings, step }: Step, purpose: string) => [settings.seed, step, purpose];

const optimizerFor = ({ settings, step }: Step) => ({
  learningRate: settings.learningRate * cosineSchedule(step, settings.steps),
  maxGradNorm: settings.maxGradNorm,
  weightDecay: settings.weightDecay,
});
