/**
 * Skill Self-Play (arXiv 2607.22529). A proposer and a solver, each a LoRA, work around a library of
 * skills that a controller refines, prunes and extends.
 *
 * Where this departs from it:
 * - Every step is a whole iteration, at a small size.
 * - The `controller` is code, unless an external model is set.
 * - Code works out each problem's answer, so the `vote` on it is off unless asked for.
 * - `reuseProbes`: the solver trains on the probes of its curriculum.
 * - The solver also replays its right answers, as in STRETCH.
 * - Proposals are clustered by their traits, since a grammar gives them most of their words.
 */
import type { Problem } from "../domains/domain.ts";
import { breach } from "../domains/skill.ts";
import { greedyShares } from "../rl/overlap.ts";
import { Random } from "../rl/random.ts";
import { mean, share } from "../rl/statistics.ts";
import { zoneOf } from "../rl/zones.ts";
import type { Activity, Proposal, ProposalGroup } from "./method.ts";
import type { Rollout } from "./policy.ts";
import { faultOf, propose, validProblems } from "./propose.ts";
import { usesSkills } from "./settings.ts";
import { induce, refine, retire, skillsByTrait, TRIAL } from "./skills/controller.ts";
import { abstract, reword } from "./skills/external-controller.ts";
import { breadthOf, inUse, type LivingSkill, standingOf, weightOf } from "./skills/library.ts";
import { fittedMessages } from "./skills/prompt.ts";
import { attemptsOn, probeEach, type Solved } from "./solve.ts";
import { proposing, type Step, seedFor, trainsScaffolder } from "./step.ts";
import { answerReward, GROUP, reportGroups, trainProposer, trainSolver } from "./two-roles.ts";
import { votesOn } from "./vote.ts";

const UNPARSABLE = -1;
const CLUSTER_OVERLAP = 0.5;
const EXAMPLES_KEPT = 3;

export const boundaryReward = (passRate: number): number => 1 - 2 * Math.abs(passRate - 0.5);

/** A proposal on its way through the checks. One with no skill is of the exploration stream. */
interface Candidate {
  group: ProposalGroup;
  skill?: LivingSkill;
  rollout: Rollout;
  proposal: Proposal;
  /** If it fits the domain. */
  problem?: Problem;
  /** If it also keeps its skill's rules. */
  probed?: Solved;
}

const isFrontier = ({ proposal }: Pick<Candidate, "proposal">) =>
  proposal.valid && zoneOf(proposal.passRate ?? 0) === "stretch";

export async function* skillStep(at: Step): Activity {
  const { settings, state } = at;
  const candidates = yield* check(at, yield* write(at));
  const byGroup = Map.groupBy(candidates, ({ group }) => group);
  const groups = [...byGroup.keys()];

  const curriculum = curriculumOf(candidates, settings.solverProblems);
  const probes = curriculum.flatMap(({ probed }) => probed ?? []);
  const attempted = yield* attemptsOn(at, probes);
  const rewards = attempted.map(({ group }) =>
    group.attempts.map(({ correct, malformed }) => answerReward(correct, !malformed)),
  );
  yield* trainSolver(at, attempted, rewards);
  if (trainsScaffolder(settings)) {
    const rollouts = [...byGroup.values()].map((own) => own.map(({ rollout }) => rollout));
    yield* trainProposer(at, groups, rollouts);
  }

  for (const candidate of candidates) count(at, candidate);
  const changes =
    settings.evolveSkills && usesSkills(settings) ? await evolve(at, candidates, curriculum) : {};

  const valid = candidates.flatMap(({ proposal, problem }) => (proposal.valid && problem) || []);
  const others = new Set(candidates.flatMap(({ probed }) => probed ?? []));
  for (const one of attempted) others.delete(one);
  yield* reportGroups(groups, valid);
  yield { type: "groups", groups: [...others].map(({ group }) => group) };
  if (state.skills.length) {
    const skills = state.skills.map((skill) => standingOf(skill, routing(at, skill)));
    yield { type: "groups", groups: [{ kind: "library", skills }] };
  }
  yield { type: "metrics", metrics: { ...describe(at, candidates), ...changes } };
}

const routing = ({ settings }: Step, skill: LivingSkill) =>
  settings.uniformRouting ? 1 : weightOf(skill);

/** Both streams' proposals, checked against the domain. */
async function* write(at: Step): Activity<Candidate[]> {
  const { settings, state, verifier, players } = at;
  yield { type: "phase", phase: "propose" };
  const count = Math.ceil(settings.problems / GROUP);
  const random = new Random(...seedFor(at, "routing"));
  const skills = Array.from({ length: count - Math.round(count * settings.exploration) }, () =>
    random.weighted(inUse(state.skills), (skill) => routing(at, skill)),
  );
  const contexts = await verifier.contexts(seedFor(at, "propose"), count);
  const messages = await fittedMessages(players.scaffolder, skills, contexts, settings);
  const asked = contexts.map((one, index) => ({ ...one, prompt: messages[index] ?? one.prompt }));
  const written = await propose(at, asked, proposing(at, "propose", GROUP));
  return written.flatMap(({ rollouts, validations }, index) => {
    const skill = skills.at(index);
    const { prompt } = asked[index];
    const group: ProposalGroup = {
      kind: "proposals",
      prompt,
      ...(skill && { skill: skill.name }),
      proposals: [],
    };
    return rollouts.map((rollout, place): Candidate => {
      const validation = validations[place];
      const proposal: Proposal = {
        text: rollout.text,
        tokens: rollout.tokens.length,
        kept: false,
        ...(validation.valid
          ? { valid: true, reward: 0, level: validation.problem.level }
          : { ...faultOf(validation), reward: validation.prompt ? 0 : UNPARSABLE }),
      };
      group.proposals.push(proposal);
      return { group, skill, rollout, proposal, problem: validProblems([validation])[0] };
    });
  });
}

/** The skill's validator, the vote, and then the reward. */
async function* check(at: Step, candidates: Candidate[]): Activity<Candidate[]> {
  const verified = candidates.map(({ skill, problem, proposal }) => {
    const reason = skill && problem && breach(skill, problem);
    if (reason) Object.assign(proposal, { valid: false, reason });
    return reason ? undefined : problem;
  });
  const { distinct, each } = yield* probeEach(at, verified);
  const votes = at.settings.vote ? await votesOn(at.verifier, distinct) : [];
  const crowding = greedyShares(
    candidates.map(({ problem }) => new Set(problem?.traits)),
    CLUSTER_OVERLAP,
  );
  return candidates.map((candidate, index) => {
    const [{ proposal }, probed] = [candidate, each[index]];
    const vote = probed && votes[distinct.indexOf(probed)];
    if (vote && (vote.tied || !vote.right))
      Object.assign(proposal, { valid: false, reason: "The most common answer is not its own." });
    if (probed) proposal.passRate = probed.passRate;
    if (probed && proposal.valid) proposal.reward = boundaryReward(probed.passRate);
    proposal.reward -= crowding[index];
    return { ...candidate, probed };
  });
}

/** The best frontier problems, half from each stream. A stream that runs short leaves its places to the other. */
export function curriculumOf<One extends Pick<Candidate, "skill" | "proposal" | "probed">>(
  candidates: One[],
  size: number,
): One[] {
  const ranked = candidates
    .filter(isFrontier)
    .toSorted((a, b) => b.proposal.reward - a.proposal.reward);
  const distinct = [...Map.groupBy(ranked, ({ probed }) => probed).values()].map(([best]) => best);
  const chosen = [...Map.groupBy(distinct, ({ skill }) => !skill).values()]
    .flatMap((stream) => stream.map((candidate, rank) => ({ candidate, rank })))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, size)
    .map(({ candidate }) => candidate);
  for (const { proposal } of chosen) proposal.kept = true;
  return chosen;
}

function count({ settings }: Step, candidate: Candidate): void {
  const { skill, proposal, probed } = candidate;
  if (!skill) return;
  skill.counts.attempts++;
  skill.counts.verified += Number(Boolean(probed));
  skill.counts.consistent += Number(proposal.valid);
  skill.counts.frontier += Number(isFrontier(candidate));
  skill.counts.accepted += Number(proposal.kept);
  skill.recent = [...skill.recent, probed?.passRate ?? null].slice(-TRIAL);
  if (probed && proposal.kept && settings.evolveSkills)
    skill.examples = [...skill.examples, probed.problem.proposal].slice(-EXAMPLES_KEPT);
}

async function evolve(at: Step, candidates: Candidate[], curriculum: Candidate[]) {
  const { step, settings, state, verifier, chat } = at;
  const problemsOf = (some: Candidate[]) => some.flatMap(({ problem }) => problem ?? []);
  const inWords = settings.controller === "external";
  const retired = retire(state.skills, step);
  const refined = refine(state.skills, step, (await verifier.info()).axes[0]);
  for (const skill of inWords ? refined : []) {
    const own = candidates.flatMap((one) => (one.skill === skill ? one.proposal : []));
    await reword(chat, skill, own);
  }
  const useful = problemsOf(curriculum.filter(({ skill }) => !skill));
  const taken = () => state.skills.flatMap(({ traits }) => traits);
  const induced = await induce(
    state.skills,
    step,
    { useful, most: settings.inducedSkills },
    (one) => (inWords ? abstract(chat, one, taken()) : skillsByTrait(one, problemsOf(candidates))),
  );
  return { "skills/retired": retired, "skills/refined": refined.length, "skills/induced": induced };
}

function describe({ state }: Step, candidates: Candidate[]) {
  const streams = Map.groupBy(candidates, ({ skill }) => (skill ? "skill" : "exploration"));
  const { active, effective } = breadthOf(state.skills);
  return {
    "scaffolder/kept": share(candidates, ({ proposal }) => Boolean(proposal.kept)),
    ...Object.fromEntries(
      [...streams].flatMap(([stream, own]) => [
        [`${stream}/pass_rate`, mean(own.flatMap(({ proposal }) => proposal.passRate ?? []))],
        [`${stream}/valid`, share(own, ({ proposal }) => proposal.valid)],
      ]),
    ),
    ...(state.skills.length > 0 && {
      "skills/count": inUse(state.skills).length,
      "skills/active": active,
      "skills/effective": effective,
    }),
  };
}
