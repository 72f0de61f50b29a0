/** The generator's functions: each statement changes one argument by a small constant. */
import type { Random } from "../../rl/random.ts";

export const NAMES = [..."stuvwxyz"];
const OPERATORS = ["+=", "-=", "*=", "^=", "**="];

/** Each constant, and the expressions that stand for it. */
export const SPELLINGS: Record<string, string[]> = {
  2: [
    "len('ox')",
    "abs(-2)",
    "9 // 4",
    "int(2.9)",
    "round(2.5)",
    "min(7, 2)",
    "8 % 3",
    "'level'.count('l')",
  ],
  3: [
    "len('cat')",
    "abs(-3)",
    "7 // 2",
    "int('11', 2)",
    "round(2.6)",
    "max(1, 3)",
    "6 >> 1",
    "'python'.index('h')",
  ],
  4: [
    "len('fish')",
    "pow(2, 2)",
    "9 // 2",
    "int(4.7)",
    "round(3.5)",
    "sum([1, 3])",
    "1 << 2",
    "'letter'.rfind('e')",
  ],
  5: [
    "len('horse')",
    "abs(1 - 6)",
    "11 // 2",
    "int('101', 2)",
    "round(5.4)",
    "max([5, 0])",
    "4 | 1",
    "ord('f') - 97",
  ],
};

/** The share of constants that stand as digits. */
const PLAIN_SHARE = 0.2;

const VALUES = new Map(
  Object.entries(SPELLINGS).flatMap(([value, spellings]) => spellings.map((one) => [one, value])),
);
const STATEMENT = /^( {4}[s-z]) (\S+=) (.+)$/gm;

/** Such as `*= len('ox')`. */
export function drawChange(random: Random): string {
  const value = random.pick(Object.keys(SPELLINGS));
  const constant = random.float() < PLAIN_SHARE ? value : random.pick(SPELLINGS[value]);
  return `${random.pick(OPERATORS)} ${constant}`;
}

export function writeProposal(changes: string[], argumentCount: number): string {
  const names = NAMES.slice(0, argumentCount);
  return [
    `def f(${names.join(", ")}):`,
    ...changes.map((change, index) => `    ${names[index]} ${change}`),
    `    return dict(${names.map((name) => `${name}=${name}`).join(", ")})`,
    `inputs = [range(10)] * ${argumentCount}`,
  ].join("\n");
}

export const changesIn = (code: string): string[] =>
  [...code.matchAll(STATEMENT)].map(([, , operator, constant]) => `${operator} ${constant}`);

/** With digits for the generator's expressions, since examples do not show how one was spelled. */
export const plainly = (code: string): string =>
  code.replace(STATEMENT, (_, name, operator, constant) =>
    [name, operator, VALUES.get(constant) ?? constant].join(" "),
  );
