/**
 * GASP (arXiv 2603.15957): self-play guided toward goalposts, which are problems that nothing has
 * solved. The teacher writes an easier lemma from a goalpost, and a harder lift from the lemma.
 *
 * Where this fills in what the paper leaves open:
 * - A proposal is probed as a task drawn uniformly, since that is how the solver will meet it.
 * - A malformed proposal earns -1, as in AZR. One that is too like another earns -0.5.
 * - A step's lifts build on that step's lemmas, in turn.
 * - The solver attempts the step's kept problems, and then draws from the buffer of earlier ones.
 * - `proposalWeight` scales the teacher's term.
 */
import type { Problem } from "../domains/domain.ts";
import { Random } from "../rl/random.ts";
import { mean, share } from "../rl/statistics.ts";
import type { Brief } from "./briefs.ts";
import { type Activity, type ChainGroup, prefixed } from "./method.ts";
import { realLesson } from "./real-data.ts";
import {
  asTeaching,
  buffered,
  learn,
  lessonFrom,
  type Probed,
  problemsOf,
  proposeAndProbe,
  reportProposals,
  WRONG,
} from "./relative.ts";
import { type Step, seedFor } from "./step.ts";

const STAGES = {
  lemma: { band: [0.3, 0.7], reward: (p: number) => (4 * p * (1 - p)) ** 5 },
  lift: { band: [0.1, 0.5], reward: (p: number) => 10 * p * ((1 - p) / 0.9) ** 9 },
};
type Stage = keyof typeof STAGES;

const inBand = (stage: Stage, p: number) =>
  p >= STAGES[stage].band[0] && p <= STAGES[stage].band[1];

export const gaspReward = (stage: Stage, passRate: number): number =>
  inBand(stage, passRate) ? STAGES[stage].reward(passRate) : WRONG;

/** One way toward a goalpost. Its lemma and its lifts share the axis. */
interface Path {
  index: number;
  goalpost: Problem;
  axis: string;
}

type Stone = Probed & { path: Path };

export async function* gaspStep(at: Step): Activity {
  const { settings, verifier, state } = at;
  const { singleStep, liftSeesGoalpost, realData } = settings;
  const goalposts = state.goalposts?.problems ?? [];
  if (!goalposts.length)
    throw new Error(
      "GASP has no goalpost: every problem of the real set was solved. Give a harder set.",
    );
  const { axes } = await verifier.info();
  const random = new Random(...seedFor(at, "paths"));
  const count = singleStep ? settings.problems : Math.ceil(settings.problems / 2);
  const paths = Array.from({ length: count }, (): Path => {
    const index = random.integer(0, goalposts.length - 1);
    return { index, goalpost: goalposts[index], axis: random.pick(axes).name };
  });

  const fromGoalposts = paths.map((path) => ({ path, shown: [path.goalpost] }));
  const lemmas = yield* write(at, singleStep ? "lift" : "lemma", "easier", fromGoalposts);

  const footholds = singleStep ? [] : lemmas.filter(isKept);
  const fromLemmas = Array.from({ length: footholds.length && count }, (_, index) => {
    const lemma = footholds[index % footholds.length];
    const { path } = lemma;
    return { path, shown: [...(liftSeesGoalpost ? [path.goalpost] : []), ...problemsOf([lemma])] };
  });
  const lifts = yield* write(at, "lift", "harder", fromLemmas);

  const fresh = problemsOf([...lemmas, ...lifts].filter(isKept));
  const chosen = lessonFrom(at, "stones", settings.solverProblems, state.buffer, fresh);
  const lesson = await verifier.recast(seedFor(at, "lesson"), chosen, "any");
  if (realData) lesson.push(...(await realLesson(at)));
  yield* learn(at, lesson, [...asTeaching("lemma", lemmas), ...asTeaching("lift", lifts)]);

  yield* reportProposals([...lemmas, ...lifts]);
  yield { type: "groups", groups: lemmas.map((lemma) => chainOf(lemma, lifts)) };
  yield { type: "metrics", metrics: { ...describe("lemma", lemmas), ...describe("lift", lifts) } };
}

/** The teacher's proposals for one stage, rewarded. Those that are kept go into the buffer. */
async function* write(
  at: Step,
  stage: Stage,
  way: "easier" | "harder",
  requests: { path: Path; shown: Problem[] }[],
): Activity<Stone[]> {
  const { settings, verifier, state } = at;
  const { tasks } = await verifier.info();
  const contexts = await verifier.contexts(seedFor(at, way), requests.length, tasks?.[0]);
  const briefs = requests.map(
    ({ path: { axis }, shown }, index): Brief => ({
      goal: { way, axis },
      shown,
      context: contexts[index],
    }),
  );
  const probed = yield* proposeAndProbe(at, way, briefs, "any");
  const stones = probed.map((one, index) => ({ ...one, path: requests[index].path }));
  for (const { problem, proposal, path } of stones) {
    const { passRate } = proposal;
    if (!problem || passRate === undefined) continue;
    const reason = inBand(stage, passRate)
      ? await whyNotNew(at, problem, path.goalpost)
      : undefined;
    proposal.kept = inBand(stage, passRate) && !reason;
    Object.assign(
      proposal,
      reason ? { reward: WRONG, reason } : { reward: gaspReward(stage, passRate) },
    );
    if (proposal.kept) state.buffer = buffered([...state.buffer, problem], settings.bufferCapacity);
  }
  return stones;
}

/** The diversity filter. It also keeps a goalpost's text from the lift and from the solver. */
async function whyNotNew(at: Step, problem: Problem, goalpost: Problem) {
  const { settings, similarity, state } = at;
  if (problem.proposal.includes(goalpost.proposal)) return "It repeats its goalpost.";
  for (const [part, name] of [
    ["proposal", "code"],
    ["prompt", "text"],
  ] as const) {
    const others = [goalpost, ...state.buffer].map((other) => other[part]);
    if ((await similarity.closest(problem[part], others)) > settings.maxSimilarity)
      return `Its ${name} is too like an earlier problem's.`;
  }
  return undefined;
}

const isKept = ({ proposal }: Stone): boolean => Boolean(proposal.kept);

const chainOf = ({ path, proposal }: Stone, lifts: Stone[]): ChainGroup => ({
  kind: "chain",
  goalpost: path.index,
  prompt: path.goalpost.proposal,
  axis: path.axis,
  lemma: proposal,
  lifts: lifts.filter((lift) => lift.path === path).map((lift) => lift.proposal),
});

const describe = (stage: Stage, stones: Stone[]) =>
  prefixed(stage, {
    kept: share(stones, isKept),
    too_similar: share(stones, ({ proposal }) => proposal.valid && Boolean(proposal.reason)),
    pass_rate: mean(stones.flatMap(({ proposal }) => proposal.passRate ?? [])),
    level: mean(problemsOf(stones).map(({ level }) => level)),
  });
