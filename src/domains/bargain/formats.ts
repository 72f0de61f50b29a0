import { Random } from "../../rl/random.ts";
import { oneLine } from "../dialogue.ts";
import { hasAll, type SetFormat } from "../sets/format.ts";
import { type Fields, textOf } from "../sets/record.ts";
import { promptFor } from "./brief.ts";
import { CEILINGS } from "./catalog.ts";
import { gradeLines } from "./judge.ts";
import { drawSeller } from "./personas.ts";
import { dollars } from "./speech.ts";
import type { Terms } from "./terms.ts";

/** Cents have two digits at most, so a comma or a point before three digits groups thousands. */
function priceOf(fields: Fields, column: string): number {
  const text = textOf(fields, column);
  const bare = text.replace(/\s|\$|usd/gi, "");
  const [, whole, cents = "0"] =
    /^(\d+|[1-9]\d{0,2}(?:[,.]\d{3})+)(?:[,.](\d\d?))?$/.exec(bare) ?? [];
  const isScientific = /^\d([,.]\d+)?e[+-]?\d+$/i.test(bare);
  const price = Number(
    isScientific ? bare.replace(",", ".") : `${whole?.replace(/\D/g, "")}.${cents}`,
  );
  if (!(price > 0 && price <= 1e9))
    throw new Error(`Its ${column} ${JSON.stringify(text.slice(0, 40))} is not a price.`);
  return price;
}

export const BARGAIN_FORMATS = {
  craigslistbargain: {
    rule: "The answer is the buyer's turns, one to a line. They must reach a deal at or under the buyer's price.",
    caveat:
      "The file has no sellers. These are rule-based ones, of personas that no run trains on.",
    domain: "bargain",
    recognizes: hasAll("item_name", "buyer_price", "seller_price"),
    read(fields) {
      const [ceiling, asking] = [priceOf(fields, "buyer_price"), priceOf(fields, "seller_price")];
      const item = oneLine(textOf(fields, "item_name"));
      if (/^(grand )?total:?$/i.test(item)) throw new Error("It is a row of totals. Remove it.");
      const described = "buyer_item_description" in fields;
      const description = described ? oneLine(textOf(fields, "buyer_item_description", true)) : "";
      const drawn = drawSeller(new Random("listing", item, description, asking, ceiling), "test");
      // The buyer's price is always within reach.
      const floor = Math.min(drawn.floor, Math.floor((100 * ceiling) / asking));
      const terms: Terms = { item, description, asking, ceiling, seller: { ...drawn, floor } };
      const question = promptFor(terms, `${CEILINGS[0]} ${dollars(ceiling)}.`);
      return { question, answer: `A deal at ${dollars(ceiling)} or less.`, checks: terms };
    },
    loadGrader: async () => ({ grade: (_, answer, terms) => gradeLines(terms as Terms, answer) }),
  },
} satisfies Record<string, SetFormat>;
