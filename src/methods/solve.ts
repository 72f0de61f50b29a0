import type { Problem, Verdict } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import { mean } from "../rl/statistics.ts";
import { converse, valueReplies } from "./converse.ts";
import { type Activity, type Attempt, type AttemptGroup, rewardOf } from "./method.ts";
import type { Policy, Rollout, Sampling } from "./policy.ts";
import { answering, type Step } from "./step.ts";

/** A problem with the Learner's graded answers. */
export interface Solved {
  problem: Problem;
  /** None, if the problem leaves no room for an answer. */
  rollouts: Rollout[];
  group: AttemptGroup;
  passRate: number;
}

type Players = { policy: Policy; verifier: Verifier };

async function answer(
  players: Players,
  problems: Problem[],
  sampling: Sampling,
  continuations: number,
): Promise<{ groups: Rollout[][]; verdicts: Verdict[][] }> {
  const { policy, verifier } = players;
  const { turns } = await verifier.info();
  if (turns && continuations)
    return valueReplies(players, problems, sampling, { turns, continuations });
  if (turns) return converse(players, problems, sampling, turns);
  const groups = await policy.sample(
    problems.map(({ prompt }) => prompt),
    sampling,
  );
  const texts = groups.map((group) => (group.length ? group.map(({ text }) => text) : [""]));
  return { groups, verdicts: await verifier.grade(problems, texts) };
}

/** An answer that never ends is not rewarded, or running on would cost the Learner nothing. */
const unfinished = ({ cells, outcome }: Verdict, reason: string): Verdict => ({
  correct: false,
  reason,
  malformed: true,
  ...(cells && { cells: { ...cells, right: 0 } }),
  ...(outcome && { outcome }),
});

export async function solve(
  players: Players,
  kind: AttemptGroup["kind"],
  problems: Problem[],
  sampling: Sampling,
  continuations = 0,
): Promise<Solved[]> {
  const { groups, verdicts } = await answer(players, problems, sampling, continuations);
  return problems.map((problem, index) => {
    const { prompt, proposal, level, solution } = problem;
    const rollouts = groups[index];
    const attempts = verdicts[index].map((verdict, place): Attempt => {
      const { text = "", finished = false } = rollouts[place] ?? {};
      const reason = rollouts.length
        ? "It was cut off at the token limit."
        : "The problem is too long for the model.";
      return { text, ...(finished ? verdict : unfinished(verdict, reason)) };
    });
    const group = { kind, prompt, proposal, level, solution, attempts };
    return { problem, rollouts, group, passRate: mean(attempts.map(rewardOf)) };
  });
}

/** `kind` labels the groups, and `sampledAs` says how they are sampled. */
export async function* attempt(
  at: Step,
  problems: Problem[],
  kind: "attempts" | "probes" = "attempts",
  sampledAs = kind,
): Activity<Solved[]> {
  yield { type: "phase", phase: sampledAs === "probes" ? "probe" : "attempt" };
  return solve(
    { policy: at.players.learner, verifier: at.verifier },
    kind,
    problems,
    answering(at, sampledAs),
    sampledAs === "attempts" ? at.settings.continuations : 0,
  );
}

/** Each distinct problem is probed once. Probes that may be reused are sampled as attempts are. */
export async function* probeEach(at: Step, problems: (Problem | undefined)[]) {
  const posed = new Map(
    problems.flatMap((problem) => (problem ? [[problem.prompt, problem]] : [])),
  );
  const sampledAs = at.settings.reuseProbes ? "attempts" : "probes";
  const distinct = yield* attempt(at, [...posed.values()], "probes", sampledAs);
  const byPrompt = new Map(distinct.map((solved) => [solved.problem.prompt, solved]));
  return { distinct, each: problems.map((problem) => problem && byPrompt.get(problem.prompt)) };
}

/** The probes themselves, or fresh attempts on their problems. */
export async function* attemptsOn(at: Step, probed: Solved[]): Activity<Solved[]> {
  const problems = probed.map(({ problem }) => problem);
  return at.settings.reuseProbes ? probed : yield* attempt(at, problems);
}
