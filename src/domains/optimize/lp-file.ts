import { type Constraint, INFINITE, type Program, type Relation, type Terms } from "./linear.ts";

/**
 * A model as an LP file gives it. Its bounds, default ones included, are among the constraints, and
 * a binary variable is an integer from 0 to 1.
 */
export interface LpFile extends Omit<Program, "binaries"> {
  variables: string[];
}

export class LpSyntaxError extends Error {}

const MAX_CHARACTERS = 20_000;

type Section = "Maximize" | "Minimize" | "constraints" | "bounds" | "integers" | "binaries" | "end";

const HEADINGS: [Section, RegExp][] = [
  ["Maximize", /^max(?:imi[sz]e|imum)?(?:\s*:|\s|$)/],
  ["Minimize", /^min(?:imi[sz]e|imum)?(?:\s*:|\s|$)/],
  ["constraints", /^(?:subject to|such that|s\.t\.|st)(?:\s*:|\s|$)/],
  ["bounds", /^bounds?(?:\s*:|\s|$)/],
  ["integers", /^(?:generals?|gen|integers?)(?:\s*:|\s|$)/],
  ["binaries", /^(?:binary|binaries|bin)(?:\s*:|\s|$)/],
  ["end", /^end$/],
];

const NUMBER = String.raw`(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?\b`;
const TERM = new RegExp(String.raw`\s*([+-])?\s*(?:(${NUMBER})\s*\*?)?\s*([a-z_]\w*)?\s*`, "y");
const RELATION = /(<=|=<|>=|=>|==|<|>|=)/;
const LABEL = /^[a-z_][\w.]*\s*:/;

/** The sum of terms; the constant is kept under the empty name. */
function readSum(text: string): Map<string, number> {
  const sum = new Map<string, number>();
  TERM.lastIndex = 0;
  do {
    const first = TERM.lastIndex === 0;
    const [, sign, number, name] = TERM.exec(text) ?? [];
    if ((!number && !name) || (!sign && !first)) {
      throw new LpSyntaxError(`"${text.trim()}" is not a sum of terms`);
    }
    const size = number?.startsWith("inf") ? INFINITE : Math.min(Number(number ?? 1), INFINITE);
    sum.set(name ?? "", (sum.get(name ?? "") ?? 0) + (sign === "-" ? -size : size));
  } while (TERM.lastIndex < text.length);
  return sum;
}

const termsOf = (sum: Map<string, number>): Terms =>
  Object.fromEntries([...sum].filter(([name]) => name));

/** One constraint for each relation in a chain such as `2 <= x <= 9`. */
function readChain(line: string): Constraint[] {
  const parts = line.split(RELATION);
  if (parts.length < 3) throw new LpSyntaxError(`"${line}" has no <=, >= or =`);
  const chain: Constraint[] = [];
  for (let index = 1; index < parts.length; index += 2) {
    const sum = readSum(parts[index - 1]);
    for (const [name, value] of readSum(parts[index + 1])) {
      sum.set(name, (sum.get(name) ?? 0) - value);
    }
    const symbol = parts[index];
    const relation: Relation = symbol.includes("<") ? "<=" : symbol.includes(">") ? ">=" : "=";
    chain.push({ terms: termsOf(sum), relation, bound: 0 - (sum.get("") ?? 0) });
  }
  return chain;
}

/** Lines by section, from the first Maximize or Minimize. Case, comments and labels are dropped. */
function readSections(text: string): Map<Section, string[]> {
  const sections = new Map<Section, string[]>();
  let lines: string[] | undefined;
  for (const raw of text.toLowerCase().split(/\r?\n/)) {
    let line = raw.replace(/\\.*/, "").trim();
    if (lines && line.startsWith("```")) break;
    const [section, pattern] = HEADINGS.find(([, heading]) => heading.test(line)) ?? [];
    const isObjective = section === "Maximize" || section === "Minimize";
    if (section && pattern && (lines || isObjective)) {
      if (section === "end") break;
      if (lines && isObjective) throw new LpSyntaxError("there are two objectives");
      lines = sections.get(section) ?? [];
      sections.set(section, lines);
      line = line.replace(pattern, "").trim();
    }
    line = line.replace(LABEL, "").trim();
    if (line) lines?.push(line);
  }
  return sections;
}

/** Whether a line of the Bounds section replaces its variable's default lower bound of zero. */
const isLowerBound = ({ terms, relation }: Constraint): boolean =>
  relation === "=" || Object.values(terms)[0] > 0 === (relation === ">=");

const boundOn = (name: string, relation: Relation, bound: number): Constraint => ({
  terms: { [name]: 1 },
  relation,
  bound,
});

/** Reads the first model in the text. Each constraint is on a line of its own. */
export function readLpFile(text: string): LpFile {
  if (text.length > MAX_CHARACTERS) {
    throw new LpSyntaxError(`it is longer than ${MAX_CHARACTERS} characters`);
  }
  const sections = readSections(text);
  const sense = sections.has("Maximize") ? "Maximize" : "Minimize";
  const objectiveLines = sections.get(sense);
  if (!objectiveLines?.length) throw new LpSyntaxError("there is no Maximize or Minimize section");
  const objective = termsOf(readSum(objectiveLines.join(" ")));
  const rows = (sections.get("constraints") ?? []).flatMap(readChain);
  const bounds = (sections.get("bounds") ?? []).flatMap((line) =>
    readChain(line.replace(/\sfree$/, " >= -inf")),
  );
  if (bounds.some(({ terms }) => Object.keys(terms).length !== 1)) {
    throw new LpSyntaxError("a line under Bounds must name one variable");
  }
  const stated = [...rows, ...bounds];
  const allTerms = [objective, ...stated.map(({ terms }) => terms)];
  if (allTerms.flatMap(Object.values).some((value) => Math.abs(value) >= INFINITE)) {
    throw new LpSyntaxError("a coefficient is infinite");
  }
  const variables = [...new Set(allTerms.flatMap(Object.keys))];
  const bounded = bounds.filter(isLowerBound).flatMap(({ terms }) => Object.keys(terms));
  const holdsAlways = ({ relation, bound }: Constraint) =>
    (relation === "<=" && bound >= INFINITE) || (relation === ">=" && bound <= -INFINITE);
  const namesIn = (section: Section) =>
    (sections.get(section) ?? [])
      .flatMap((line) => line.split(/[\s,]+/))
      .filter((name) => variables.includes(name));
  const binaries = namesIn("binaries");
  const atLeastZero = variables.filter(
    (name) => !bounded.includes(name) || binaries.includes(name),
  );
  return {
    sense,
    objective,
    constraints: [
      ...stated.filter((constraint) => !holdsAlways(constraint)),
      ...atLeastZero.map((name) => boundOn(name, ">=", 0)),
      ...binaries.map((name) => boundOn(name, "<=", 1)),
    ],
    variables,
    integers: [...namesIn("integers"), ...binaries],
  };
}
