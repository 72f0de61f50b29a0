import type { Verdict } from "../domains/domain.ts";
import { Policy } from "../methods/policy.ts";
import { solve } from "../methods/solve.ts";
import type { Engine } from "../model/engine.ts";
import { openRun } from "./coordinator.ts";
import { POLICY, type WholeRun } from "./records.ts";
import type { Workers } from "./workers.ts";

export type Age = "starting" | "trained";

export interface Comparison {
  prompt: string;
  /** With verdicts, unless the problem is `unchecked`. */
  answers: Record<Age, { text: string } & Partial<Verdict>>;
  solution?: string;
  /** Why there are no verdicts. */
  unchecked?: string;
}

const MAX_CHARACTERS = 50_000;
const ADAPTER = "tried";

/** It replaces the one that the last call gave. */
export async function policyOf(engine: Engine, { inputs, checkpoint }: WholeRun, age: Age) {
  if (!checkpoint) throw new Error("This run has not trained yet.");
  const adapter = age === "trained" ? checkpoint.adapters[POLICY] : inputs.start;
  if (adapter) await engine.restore(ADAPTER, { ...adapter, optimizer: undefined });
  return new Policy(engine, adapter ? ADAPTER : null);
}

/** The greedy answers of a run's starting and latest model to a problem that a person typed. */
export async function tryProblem(
  workers: Workers,
  run: WholeRun,
  typed: { problem: string; answer?: string },
): Promise<Comparison> {
  const text = typed.problem.replaceAll("\r\n", "\n").trim();
  if (!text) throw new Error("Type a problem first.");
  if (text.length > MAX_CHARACTERS)
    throw new Error(`A problem has at most ${MAX_CHARACTERS} characters.`);
  const { record, inputs } = run;
  const { engine, verifier } = await openRun(workers, record, inputs.problems);
  const read = await verifier.read(text, typed.answer?.trim());
  const prompt = read.valid ? read.problem.prompt : text;
  const [room] = await new Policy(engine, null).roomAfter([prompt]);
  if (room < 1) throw new Error("The problem is too long for this model.");
  const maxTokens = Math.min(room, record.settings.maxAnswerTokens);
  const sampling = { count: 1, temperature: 0, maxTokens, seed: [] };

  async function answerOf(age: Age) {
    const policy = await policyOf(engine, run, age);
    if (!read.valid) return { text: (await policy.sample([prompt], sampling))[0][0].text };
    const [{ group }] = await solve({ policy, verifier }, "evaluation", [read.problem], sampling);
    return group.attempts[0];
  }
  return {
    prompt,
    answers: {
      starting: await answerOf("starting"),
      trained: await answerOf("trained"),
    },
    ...(read.valid
      ? { solution: read.problem.solution }
      : { unchecked: `${read.reason} Give its right answer to get verdicts.` }),
  };
}
