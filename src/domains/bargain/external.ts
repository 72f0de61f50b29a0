/** An external model as the seller, and as the judge. */
import { z } from "zod";
import { askJson, askText, briefText, type Chat } from "../../chat/chat.ts";
import type { Message } from "../../model/engine.ts";
import { type Exchange, oneLine, type Reply, type Talk } from "../dialogue.ts";
import type { Problem, Verdict } from "../domain.ts";
import { listingOf } from "./brief.ts";
import { LEVERS } from "./catalog.ts";
import { replyOf, verdictOn } from "./judge.ts";
import { RuleSeller } from "./seller.ts";
import { dollars } from "./speech.ts";
import type { Terms } from "./terms.ts";

/** It is told the seller's persona, and nothing of the buyer's brief. */
function sellerBrief(terms: Terms): string {
  const { temper, concerns, patience } = terms.seller;
  const { floor, hint } = new RuleSeller(terms);
  const moving = concerns.map((lever) => JSON.stringify(LEVERS[lever].argument));
  return [
    `You are a seller who haggles with a buyer. You are ${temper}. ${listingOf(terms)}`,
    `Never go below ${dollars(floor)}, and do not reveal that.`,
    `Come down a little, or include one extra, only for an argument like ${moving.join(" or ")}`,
    `Leave after ${patience} offers or arguments that annoy you.`,
    `Reply in one or two short sentences, with your current price and a hint at what would move you.`,
    'To grant an extra say "I will include" it. To agree say "Deal at" the price. To leave say "No deal, goodbye."',
    `You have opened with: ${hint}`,
  ].join("\n");
}

export async function externalReply(chat: Chat, talk: Talk<Terms>): Promise<Reply> {
  const { problem, earlier, said } = talk;
  const messages: Message[] = [
    { role: "system", content: sellerBrief(problem.data) },
    ...earlier.flatMap((one): Message[] => [
      { role: "user", content: one.said || "…" },
      { role: "assistant", content: one.reply },
    ]),
    { role: "user", content: said || "…" },
  ];
  const request = {
    messages,
    maxTokens: 80,
    temperature: 0.7,
    seed: problem.data.seller.seed >>> 1,
  };
  return replyOf(oneLine(await askText(chat, "seller", request)), earlier);
}

/** A server that enforces this can give no deal without its price. */
const findings = z.object({
  reason: briefText(300),
  deal: z.object({ price: z.number().positive() }).nullable(),
  keptRules: z.boolean(),
});

/** The judge says what happened. Code compares the price with the ceiling. */
export async function externalVerdict(
  chat: Chat,
  { data: terms }: Problem<Terms>,
  exchanges: Exchange[],
): Promise<Verdict> {
  const { extra, threat, role } = terms;
  const rules = [
    extra && `The seller must grant this extra: ${extra}.`,
    threat && "The buyer must threaten to walk away.",
    role && `The buyer must speak as a ${role}.`,
  ].filter(Boolean);
  const inquiry = {
    instruction:
      "You judge a negotiation. Give the deal that the seller agreed to, with its price in dollars, or null if there was none. Say whether all the rules were kept.",
    material: {
      listing: listingOf(terms),
      rules,
      turns: exchanges.map(({ said, reply }) => ({ buyer: said, seller: reply })),
    },
  };
  const { reason, deal, keptRules } = await askJson(chat, "judge", inquiry, findings);
  return verdictOn(terms, exchanges.length, {
    price: deal?.price,
    broken: rules.length && !keptRules ? `The judge finds a rule broken: ${reason}` : undefined,
  });
}
