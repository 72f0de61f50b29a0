/** The buyer's brief: the Scaffolder's rules, and the prompt around them. */
import { CEILINGS, EXTRAS, namesOf, ROLES, THREATS } from "./catalog.ts";
import { RuleSeller } from "./seller.ts";
import { dollars } from "./speech.ts";
import type { Rules, Sale } from "./terms.ts";

export const listingOf = ({ item, asking, description }: Sale): string =>
  `For sale: ${item} at ${dollars(asking)}.${description ? ` ${description}` : ""}`;

export const promptFor = (sale: Sale, proposal: string): string =>
  [
    listingOf(sale),
    "You are the buyer. In each turn give one argument and one offer.",
    proposal,
    `Seller: ${new RuleSeller(sale).hint}`,
  ].join("\n");

const worded = <Name extends string>(
  table: Record<Name, string[]>,
  verb: string,
  rule: (name: Name) => Partial<Rules>,
) =>
  namesOf(table).flatMap((name) =>
    table[name].map((wording) => ({ sentence: `${verb} ${wording}`, rule: rule(name) })),
  );

/** Every rule but the ceiling, by kind. */
export const CONDUCT = [
  worded(EXTRAS, "Win", (extra) => ({ extra })),
  THREATS.map((sentence) => ({ sentence, rule: { threat: true } as Partial<Rules> })),
  worded(ROLES, "Act as", (role) => ({ role })),
];

const CEILING = new RegExp(
  `^(?:${CEILINGS.join("|")}) \\$(\\d{1,3}(?:,?\\d{3})*(?:\\.\\d\\d)?)$`,
  "i",
);

/** The rules with their sentences, or why the text is no brief. */
export function readBrief(text: string): { rules: Rules; conduct: string[] } | string {
  const rules: Partial<Rules> = {};
  const conduct: string[] = [];
  for (const sentence of text.split(/\.(?: |$)/).filter(Boolean)) {
    const [, ceiling] = CEILING.exec(sentence) ?? [];
    const known = CONDUCT.flat().find(
      (one) => one.sentence.toLowerCase() === sentence.toLowerCase(),
    );
    const rule = ceiling ? { ceiling: Number(ceiling.replaceAll(",", "")) } : known?.rule;
    if (!rule) return `${JSON.stringify(sentence.slice(0, 80))} is not one of the domain's rules.`;
    if (Object.keys(rule)[0] in rules) return "It has two rules of one kind.";
    Object.assign(rules, rule);
    if (known) conduct.push(known.sentence);
  }
  const { ceiling } = rules;
  return ceiling === undefined ? "It sets no ceiling." : { rules: { ...rules, ceiling }, conduct };
}
