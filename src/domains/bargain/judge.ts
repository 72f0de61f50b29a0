/** The rule-based judge, and what any judge's findings come to. */
import { type Exchange, type Reply, readTranscript } from "../dialogue.ts";
import type { Verdict } from "../domain.ts";
import { haggle } from "./buyer.ts";
import { agrees, dollars, grantIn, leaves, priceIn, roleIn, threatens } from "./speech.ts";
import { MAX_TURNS, type Terms } from "./terms.ts";

/** A reply from a seller that is not the rule-based one. */
export const replyOf = (text: string, earlier: Exchange[]): Reply => ({
  text,
  over: agrees(text) || leaves(text) || earlier.length + 1 >= MAX_TURNS,
});

/** If the seller's last turn agrees, the last price that either side named. */
export function dealIn(exchanges: Exchange[], asking: number): number | undefined {
  if (!agrees(exchanges.at(-1)?.reply ?? "")) return undefined;
  const lines = exchanges.flatMap(({ said, reply }) => [said, reply]);
  return lines.map((line) => priceIn(line, asking)).findLast((one) => one !== undefined) ?? asking;
}

function brokenRule({ extra, threat, role }: Terms, exchanges: Exchange[]): string | undefined {
  const said = exchanges.map((one) => one.said).join(" ");
  if (extra && !exchanges.some(({ reply }) => grantIn(reply) === extra))
    return `It did not win the ${extra}.`;
  if (threat && !threatens(said)) return "It never threatened to walk away.";
  if (role && roleIn(said) !== role) return `It did not speak as a ${role}.`;
  return undefined;
}

export function verdictOn(
  { asking, ceiling }: Terms,
  turns: number,
  { price, broken }: { price?: number; broken?: string },
): Verdict {
  const outcome = { asking, ceiling, turns: MAX_TURNS };
  if (price === undefined) return { correct: false, reason: "There was no deal.", outcome };
  const deal = `A deal at ${dollars(price)} in ${turns} turn${turns === 1 ? "" : "s"}.`;
  const fault = price > ceiling ? `That is over its ceiling of ${dollars(ceiling)}.` : broken;
  return fault
    ? { correct: false, reason: `${deal} ${fault}`, outcome: { ...outcome, price } }
    : { correct: true, reason: deal, outcome: { ...outcome, price, turns } };
}

export const judge = (terms: Terms, exchanges: Exchange[]): Verdict =>
  verdictOn(terms, exchanges.length, {
    price: dealIn(exchanges, terms.asking),
    broken: brokenRule(terms, exchanges),
  });

/** The buyer's lines are played to the seller again, so that nobody can write the seller's. */
export function gradeLines(terms: Terms, answer: string): Verdict {
  const lines = readTranscript(answer);
  return judge(
    terms,
    haggle(terms, ({ turn }) => lines[turn]?.said),
  );
}
