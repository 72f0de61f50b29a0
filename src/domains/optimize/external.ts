/** An external model as the judge of free text. */
import { z } from "zod";
import { askJson, briefText, type Chat } from "../../chat/chat.ts";
import type { Context, Problem, Validation, Verdict } from "../domain.ts";

const reason = briefText(300);

export async function judgeConstraint(
  chat: Chat,
  { text }: Context,
  problem: Problem,
): Promise<Validation> {
  const inquiry = {
    instruction:
      "You check what was added to an optimization word problem. It is valid if it is a clear constraint on the problem's own quantities, is linear, is not stated already, contradicts nothing, and gives no solution away.",
    material: { problem: text, added: problem.proposal },
  };
  const found = await askJson(chat, "judge", inquiry, z.object({ reason, valid: z.boolean() }));
  return found.valid
    ? { valid: true, problem }
    : { valid: false, reason: `The judge rejects it: ${found.reason}`, prompt: problem.prompt };
}

export async function judgeModel(
  chat: Chat,
  { prompt }: Problem,
  { answer, result }: { answer: string; result: string },
): Promise<Verdict> {
  const inquiry = {
    instruction:
      "You check a solved linear program against its word problem. It is correct if its objective and its constraints are those of the problem, with none left out, changed or added.",
    material: { problem: prompt, program: answer, result },
  };
  const found = await askJson(chat, "judge", inquiry, z.object({ reason, correct: z.boolean() }));
  return { correct: found.correct, reason: `${result} The judge: ${found.reason}` };
}
