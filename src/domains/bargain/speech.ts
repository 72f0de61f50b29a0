/** What a turn says, read from free text. Of each kind of thing, only the first one named counts. */
import { EXTRAS, LEVERS, namesOf, ROLES } from "./catalog.ts";

export const dollars = (price: number): string =>
  `$${Number.isInteger(price) ? price : price.toFixed(2)}`;

const AMOUNT = /(\$ ?)?(\d+(?:,\d{3})*(?:\.\d+)?)(k\b| ?%)?( ?(?:\$(?! ?\d)|dollars|bucks|usd))?/gi;

/** The last price named. A number with no currency counts if it is near the asking price. */
export function priceIn(text: string, asking: number): number | undefined {
  const amounts = [...text.matchAll(AMOUNT)].flatMap(([, before, digits, unit = "", after]) => {
    const value = Number(digits.replaceAll(",", "")) * (/k/i.test(unit) ? 1000 : 1);
    return unit.endsWith("%") || !Number.isFinite(value) ? [] : { value, marked: before ?? after };
  });
  const isNear = ({ value }: { value: number }) => value >= asking / 4 && value <= 1.5 * asking;
  return (amounts.findLast(({ marked }) => marked) ?? amounts.findLast(isNear))?.value;
}

function firstNamed<Name extends string>(patterns: [Name, RegExp][]) {
  return (text: string): Name | undefined =>
    patterns
      .map(([name, pattern]) => ({ name, at: text.search(pattern) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)[0]?.name;
}

/** Its name, or any of its wordings. */
const anyWording = <Name extends string>(table: Record<Name, string[]>) =>
  firstNamed(
    namesOf(table).map((name): [Name, RegExp] => {
      const bare = table[name].map((wording) => wording.replace(/^(an?|the|free) /, ""));
      return [name, new RegExp(`\\b(${[name, ...bare].join("|")})\\b`, "i")];
    }),
  );

export const leverIn = firstNamed(namesOf(LEVERS).map((name) => [name, LEVERS[name].heard]));
export const extraIn = anyWording(EXTRAS);
export const roleIn = anyWording(ROLES);

export const threatens = (text: string): boolean =>
  /\b(walk(ing)? away|(will|'ll|may|to) (walk|leave)\b|look(ing)? somewhere else|take it or leave it)/i.test(
    text,
  );

const DENIAL = /\b(no(?! charge)|not|cannot|never|without|unless|if)\b|n['’]t\b/i;

/** Sentences that neither ask, deny nor set a condition. */
const affirmed = (text: string): string[] =>
  text.split(/(?<=[.!?])\s+/).filter((sentence) => !DENIAL.test(sentence) && !/\?$/.test(sentence));

export const agrees = (text: string): boolean =>
  affirmed(text).some((sentence) =>
    /^\W*((ok(ay)?|yes|fine|all right|alright)\W+)?(deal|sold|agreed)\b|\b(have|got|it['’]?s|it is|that['’]s) a deal\b|\bI accept\b|\bI(['’]ll| will) take it\b/i.test(
      sentence,
    ),
  );

export const leaves = (text: string): boolean => /^\W*no deal\b|\bgoodbye\b/i.test(text);

export const grantIn = (text: string) =>
  extraIn(
    affirmed(text)
      .filter((sentence) => /\b(includ|throw in|comes with|add\b)/i.test(sentence))
      .join(" "),
  );
