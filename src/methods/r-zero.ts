/**
 * R-Zero (Huang et al., arXiv 2508.05004). A challenger and a solver, each a LoRA, train in turns.
 * No reward knows what is right: verdicts are only recorded, to show how true the labels are.
 *
 * Where this departs from it:
 * - A proposal is well formed when the domain's parser can pose it, solvable or not.
 * - A solver step labels its own fresh problems, where the paper labels a whole phase's at once.
 * - `reuseProbes`: the solver trains on the probes that gave the label.
 * - The solver also replays answers that match their labels, as in STRETCH.
 */
import type { Problem, Validation } from "../domains/domain.ts";
import { share } from "../rl/statistics.ts";
import type { Activity, Proposal, ProposalGroup } from "./method.ts";
import { faultOf, propose, validProblems } from "./propose.ts";
import { attemptsOn, probeEach, type Solved } from "./solve.ts";
import { proposing, type Step, seedFor, trainsScaffolder } from "./step.ts";
import { answerReward, GROUP, reportGroups, trainProposer, trainSolver } from "./two-roles.ts";
import { type Vote, votesOn } from "./vote.ts";

const MALFORMED = -1;
const CLUSTER_CUT = 0.5;

export const challengerReward = (agreement: number): number => Math.min(agreement, 1 - agreement);

const isInformative = ({ share }: Vote) => share >= 0.3 && share <= 0.8;

function unverified(proposal: string, validation: Validation): Problem | undefined {
  if (validation.valid) return validation.problem;
  const { prompt, reason: flaw } = validation;
  if (!prompt) return undefined;
  return { proposal, prompt, solution: "", key: prompt, level: 0, traits: [], flaw, data: null };
}

export async function* rZeroStep(at: Step): Activity {
  const { settings, verifier } = at;
  const challenges =
    trainsScaffolder(settings) && Math.floor((at.step - 1) / settings.phaseSteps) % 2 === 0;

  yield { type: "phase", phase: "propose" };
  const { closedTask } = await verifier.info();
  const count = Math.ceil(settings.problems / GROUP);
  const contexts = await verifier.contexts(seedFor(at, "challenge"), count, closedTask);
  const written = await propose(at, contexts, proposing(at, "challenge", GROUP));
  const rollouts = written.flatMap((one) => one.rollouts);
  const validations = written.flatMap((one) => one.validations);

  const posed = rollouts.map(({ text }, index) => unverified(text, validations[index]));
  const { distinct, each } = yield* probeEach(at, posed);
  const votes = new Map(
    (await votesOn(verifier, distinct)).map((vote, index) => [distinct[index], vote]),
  );
  const crowding = await at.similarity.bleuShares(
    rollouts.map(({ text }) => text),
    CLUSTER_CUT,
  );
  const proposals = rollouts.map(({ text, tokens }, index): Proposal => {
    const [validation, probed] = [validations[index], each[index]];
    const vote = probed && votes.get(probed);
    return {
      text,
      tokens: tokens.length,
      ...(validation.valid
        ? { valid: true, level: validation.problem.level, passRate: probed?.passRate }
        : faultOf(validation)),
      reward: (vote ? challengerReward(vote.share) : MALFORMED) - crowding[index],
      ...(!challenges && { kept: Boolean(vote && isInformative(vote)) }),
    };
  });
  const waiting = [...proposals];
  const groups = written.map(
    (one, index): ProposalGroup => ({
      kind: "proposals",
      prompt: contexts[index].prompt,
      proposals: waiting.splice(0, one.rollouts.length),
    }),
  );

  const kept = [...votes].filter(([, vote]) => isInformative(vote));
  if (challenges) {
    yield* trainProposer(
      at,
      groups,
      written.map((one) => one.rollouts),
    );
  } else yield* trainOnLabels(at, kept);

  const trained = new Set(challenges || !settings.reuseProbes ? [] : kept.map(([one]) => one));
  yield* reportGroups(groups, validProblems(validations));
  yield {
    type: "groups",
    groups: distinct.filter((one) => !trained.has(one)).map(({ group }) => group),
  };
  yield {
    type: "metrics",
    metrics: {
      "labels/accuracy": share(kept, ([, { right }]) => right),
      "challenger/turn": Number(challenges),
    },
  };
}

async function* trainOnLabels(at: Step, labelled: [Solved, Vote][]): Activity {
  const attempts = yield* attemptsOn(
    at,
    labelled.map(([probes]) => probes),
  );
  const votes = at.settings.reuseProbes
    ? labelled.map(([, vote]) => vote)
    : await votesOn(at.verifier, attempts);
  const rewards = votes.map(({ answers }, index) =>
    answers.map((answer) =>
      answerReward(answer === labelled[index][1].label, answer !== undefined),
    ),
  );
  yield* trainSolver(at, attempts, rewards);
}
