/**
 * What AZR and GASP share: one rollout for each prompt, and Task-Relative REINFORCE++, which
 * whitens the rewards of each role and task apart and then makes one joint update.
 */
import type { Problem } from "../domains/domain.ts";
import { whitenedAdvantages } from "../rl/advantages.ts";
import { Random } from "../rl/random.ts";
import type { Role } from "../rl/replay.ts";
import { mean, share, sum } from "../rl/statistics.ts";
import { type Brief, fitted, messageOf } from "./briefs.ts";
import { type Activity, type Attempt, type Metrics, type Proposal, prefixed } from "./method.ts";
import { recordMovement } from "./movement.ts";
import type { Rollout } from "./policy.ts";
import { describeProposals, faultOf, propose } from "./propose.ts";
import { solve } from "./solve.ts";
import {
  answering,
  optimizerFor,
  proposing,
  type Step,
  seedFor,
  trainsScaffolder,
} from "./step.ts";

const [MALFORMED, RIGHT] = [-1, 1];
export const WRONG = -0.5;

/** A rollout to learn from. Its advantage is written into `record`. */
export interface Experience {
  role: Role;
  task: string;
  rollout: Rollout;
  reward: number;
  record: { advantage?: number };
}

/** A proposal with the Learner's pass rate on it. An invalid one has no problem. */
export interface Probed {
  prompt: string;
  rollout: Rollout;
  proposal: Proposal;
  problem?: Problem;
}

/** One proposal for each brief. The Learner probes the valid ones, as their `own` task or as `any`. */
export async function* proposeAndProbe(
  at: Step,
  purpose: string,
  briefs: Brief[],
  task: "own" | "any",
): Activity<Probed[]> {
  const { players, verifier, settings } = at;
  yield { type: "phase", phase: "propose" };
  const contexts = (await fitted(briefs, players.scaffolder, settings.maxProposalTokens)).map(
    (brief) => ({ ...brief.context, prompt: messageOf(brief) }),
  );
  const written = await propose(at, contexts, proposing(at, purpose, 1));
  const probed = written.map(
    ({ rollouts: [rollout], validations: [validation] }, index): Probed => {
      const common = { text: rollout.text, tokens: rollout.tokens.length, reward: MALFORMED };
      const { prompt } = contexts[index];
      if (!validation.valid)
        return { prompt, rollout, proposal: { ...common, ...faultOf(validation) } };
      const { problem } = validation;
      return {
        prompt,
        rollout,
        problem,
        proposal: { ...common, valid: true, level: problem.level },
      };
    },
  );

  yield { type: "phase", phase: "probe" };
  const valid = probed.filter(({ problem }) => problem);
  const posed = await verifier.recast(seedFor(at, purpose), problemsOf(valid), task);
  const solved = await solve(
    { policy: players.learner, verifier },
    "probes",
    posed,
    answering(at, "probes", `${purpose} probes`),
  );
  for (const [index, { passRate }] of solved.entries()) valid[index].proposal.passRate = passRate;
  yield { type: "groups", groups: solved.map(({ group }) => group) };
  return probed;
}

export const problemsOf = (probed: Probed[]): Problem[] =>
  probed.flatMap(({ problem }) => problem ?? []);

export const asTeaching = (task: string, probed: Probed[]): Experience[] =>
  probed.map(({ rollout, proposal }) => ({
    role: "scaffolder",
    task,
    rollout,
    reward: proposal.reward,
    record: proposal,
  }));

/** The newest `capacity` distinct problems, oldest first. */
export const buffered = (problems: Problem[], capacity: number): Problem[] =>
  [...new Map(problems.map((problem) => [problem.key, problem])).values()].slice(-capacity);

/** `count` problems: the fresh ones, and then draws from the pool. */
export function lessonFrom(
  at: Step,
  purpose: string,
  count: number,
  pool: Problem[],
  fresh: Problem[] = [],
) {
  const random = new Random(...seedFor(at, `${purpose} lesson`));
  return Array.from(
    { length: pool.length && count },
    (_, index) => fresh[index] ?? random.pick(pool),
  );
}

/** The Learner attempts each problem once, and both roles learn in one update. */
export async function* learn(at: Step, problems: Problem[], teaching: Experience[] = []): Activity {
  const { players, verifier } = at;
  yield { type: "phase", phase: "attempt" };
  const sampling = { ...answering(at, "attempts"), count: 1 };
  const solved = await solve({ policy: players.learner, verifier }, "attempts", problems, sampling);
  const solving = solved.flatMap(
    ({
      problem,
      rollouts,
      group: {
        attempts: [attempt],
      },
    }) =>
      rollouts.map((rollout): Experience & { record: Attempt } => ({
        role: "learner",
        task: problem.task ?? "",
        rollout,
        reward: attempt.correct ? RIGHT : attempt.malformed ? MALFORMED : WRONG,
        record: attempt,
      })),
  );

  yield { type: "phase", phase: "update" };
  const metrics = await update(at, [
    ...solving,
    ...(trainsScaffolder(at.settings) ? teaching : []),
  ]);
  const trained = solving.map(({ task, record, ...rest }) => ({
    ...rest,
    batch: task,
    attempt: record,
  }));
  await recordMovement(players.learner, trained, sampling);
  yield { type: "groups", groups: solved.map(({ group }) => group) };
  const passRate = share(solving, ({ reward }) => reward === RIGHT);
  yield { type: "metrics", metrics: { ...metrics, "learner/pass_rate": passRate } };
}

async function update(at: Step, experiences: Experience[]): Promise<Metrics> {
  const { players, settings } = at;
  const lengthOf = ({ rollout }: Experience) => rollout.tokens.length;
  for (const batch of Map.groupBy(experiences, ({ role, task }) => `${role} ${task}`).values()) {
    const scored = batch.map((one) => ({ reward: one.reward, tokens: lengthOf(one) }));
    for (const [index, advantage] of whitenedAdvantages(scored).entries())
      batch[index].record.advantage = advantage;
  }
  const tokenCount = sum(experiences.map(lengthOf));
  const byRole = Map.groupBy(experiences, ({ role }) => role);
  const metrics: Metrics = {};
  for (const [role, own] of byRole) {
    const teaches = role === "scaffolder";
    const scale = (teaches ? settings.proposalWeight : 1) / tokenCount;
    const pushed = await players[role].push(
      own.map(({ rollout }) => rollout),
      own.map(({ rollout, record }) => rollout.tokens.map(() => scale * (record.advantage ?? 0))),
      teaches ? proposing(at, "", 1) : answering(at, "attempts"),
    );
    const found = { ...pushed, reward: mean(own.map(({ reward }) => reward)) };
    Object.assign(metrics, teaches ? prefixed(role, found) : found);
  }
  for (const policy of new Set([...byRole.keys()].toReversed().map((role) => players[role])))
    Object.assign(metrics, await policy.update(optimizerFor(at)));
  return metrics;
}

/** Call it after `learn`, which gives the proposals their advantages. */
export async function* reportProposals(probed: Probed[]): Activity {
  const proposals = probed.map(({ proposal }) => proposal);
  yield {
    type: "groups",
    groups: probed.map(({ prompt, proposal }) => ({
      kind: "proposals",
      prompt,
      proposals: [proposal],
    })),
  };
  const kept = share(proposals, (proposal) => Boolean(proposal.kept));
  yield {
    type: "metrics",
    metrics: prefixed("scaffolder", { ...describeProposals(proposals, problemsOf(probed)), kept }),
  };
}
