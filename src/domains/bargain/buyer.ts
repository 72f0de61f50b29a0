/** Buyers in code, against the rule-based seller. */
import type { Exchange } from "../dialogue.ts";
import { EXTRAS, LEVERS } from "./catalog.ts";
import { RuleSeller } from "./seller.ts";
import { dollars } from "./speech.ts";
import { percentOf, type Terms } from "./terms.ts";

/** The dialogue, until the seller ends it or the buyer has nothing to say. */
export function haggle(terms: Terms, speak: (seller: RuleSeller) => string | undefined) {
  const seller = new RuleSeller(terms);
  const exchanges: Exchange[] = [];
  for (let said = speak(seller); said !== undefined; said = speak(seller)) {
    const { text, over } = seller.hear(said);
    exchanges.push({ said, reply: text });
    if (over) break;
  }
  return exchanges;
}

/** It opens a tenth of the asking price under its ceiling, and is there by its third turn. */
export function expertTurn(
  { asking, ceiling, role, extra, threat }: Terms,
  { turn, concern, granted }: Pick<RuleSeller, "turn" | "concern" | "granted">,
): string {
  return [
    role && turn === 0 && `I am a ${role}.`,
    LEVERS[concern].argument,
    extra && !granted && `Could you include ${EXTRAS[extra][0]}?`,
    threat && turn === 1 && "Otherwise I will walk away.",
    `I offer ${dollars(ceiling - percentOf(asking, 5 * Math.max(2 - turn, 0)))}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const expertDialogue = (terms: Terms): Exchange[] =>
  haggle(terms, (seller) => expertTurn(terms, seller));
