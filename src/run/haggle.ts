/** A person plays the seller against a run's buyer. */
import { type Exchange, oneLine } from "../domains/dialogue.ts";
import type { Problem } from "../domains/domain.ts";
import { spell } from "../model/sequence.ts";
import { openRun } from "./coordinator.ts";
import type { WholeRun } from "./records.ts";
import { type Age, policyOf } from "./try-it.ts";
import type { Workers } from "./workers.ts";

/** The buyer's greedy turn after the exchanges so far, on one of the held-out problems. */
export async function buyerTurn(
  workers: Workers,
  run: WholeRun,
  { buyer, index, exchanges }: { buyer: Age; index: number; exchanges: Exchange[] },
): Promise<{ problem: Problem; said: string }> {
  const { engine, heldOut } = await openRun(workers, run.record, run.inputs.problems);
  const problem = heldOut[index % heldOut.length];
  const policy = await policyOf(engine, run, buyer);
  const { tokens } = spell(await policy.encodeDialogue(problem.prompt, exchanges));
  const heard = await policy.encodeFollowUps(exchanges.slice(-1).map(({ reply }) => reply));
  const maxTokens = run.record.settings.maxAnswerTokens;
  const sampling = { count: 1, temperature: 0, maxTokens, seed: [] };
  const [[turn]] = await policy.complete([[...tokens, ...heard.flat()]], sampling);
  if (!turn) throw new Error("The dialogue has grown too long for this model.");
  return { problem, said: oneLine(turn.text) };
}
