import type { Random } from "../../rl/random.ts";
import type { Constraint, Terms } from "./linear.ts";
import type { Setting } from "./scenarios.ts";
import { WORDINGS, type Wording } from "./wordings.ts";

/** The blanks of a sentence: variables `a` and `b`, their rates `p` and `q`, and the number `n`. */
interface Blanks {
  a: string;
  b: string;
  p: number;
  q: number;
  n: number;
  unit: string;
  singular: string;
  resource: string;
}

/** A kind of constraint. A sentence is one of its subjects, a wording, and its amount. */
interface Form {
  kind: string;
  subjects: string[];
  amount: string;
  /** `n` is drawn without regard to the relation, so that only the wording tells the relation. */
  range: [number, number];
  weight: number;
  meaning: (blanks: Blanks) => { terms: Terms; bound: number };
}

const FORMS: Form[] = [
  {
    kind: "bound",
    subjects: ["The {a}", "The amount of {a}"],
    amount: "{n} {unit}",
    range: [5, 30],
    weight: 3,
    meaning: ({ a, n }) => ({ terms: { [a]: 1 }, bound: n }),
  },
  {
    kind: "total",
    subjects: ["The sum of {a} and {b}", "The {a} plus the {b}"],
    amount: "{n} {unit}",
    range: [25, 59],
    weight: 2,
    meaning: ({ a, b, n }) => ({ terms: { [a]: 1, [b]: 1 }, bound: n }),
  },
  {
    kind: "gap",
    subjects: ["The lead of {a} over {b}", "The {a} minus the {b}"],
    amount: "{n} {unit}",
    range: [2, 12],
    weight: 2,
    meaning: ({ a, b, n }) => ({ terms: { [a]: 1, [b]: -1 }, bound: n }),
  },
  {
    kind: "ratio",
    subjects: ["The {a}", "The amount of {a}"],
    amount: "{n} times the {b}",
    range: [2, 4],
    weight: 2,
    meaning: ({ a, b, n }) => ({ terms: { [a]: 1, [b]: -n }, bound: 0 }),
  },
  {
    kind: "budget",
    subjects: ["With {p} {resource} per {singular} of {a} and {q} for {b}, the total"],
    amount: "{n}",
    range: [100, 160],
    weight: 1,
    meaning: ({ a, b, p, q, n }) => ({ terms: { [a]: p, [b]: q }, bound: n }),
  },
];

/** A sentence's meaning. `topic` is equal for sentences about the same quantity. */
export interface Statement {
  sentence: string;
  wording: Wording;
  constraint: Constraint;
  topic: string;
}

const BLANK = /\{(\w+)\}/g;

const template = (subject: string, { phrase }: Wording, { amount }: Form): string =>
  `${subject} ${phrase.replace("#", amount)}.`;

function state(form: Form, wording: Wording, blanks: Blanks, sentence: string): Statement {
  const { terms, bound } = form.meaning(blanks);
  return {
    sentence,
    wording,
    constraint: { terms, relation: wording.relation, bound },
    topic: `${form.kind} ${Object.keys(terms).sort()}`,
  };
}

export function drawStatement(random: Random, { variables, unit, resources }: Setting): Statement {
  const form = random.weighted(FORMS, ({ weight }) => weight);
  const wording = random.pick(WORDINGS);
  const [a, b] = random.sample(variables, 2);
  const [p, q] = random.sample([2, 3, 4, 5, 6], 2);
  const n = random.integer(...form.range);
  const resource = random.pick(resources);
  const blanks: Blanks = { a, b, p, q, n, unit, singular: unit.slice(0, -1), resource };
  const sentence = template(random.pick(form.subjects), wording, form).replace(
    BLANK,
    (_, name: keyof Blanks) => String(blanks[name]),
  );
  return state(form, wording, blanks, sentence);
}

const POSITIVE = String.raw`[1-9]\d{0,5}`;
const BLANK_PATTERNS: Record<string, string> = {
  p: POSITIVE,
  q: POSITIVE,
  n: POSITIVE,
  resource: "[a-z ]+?",
};

/** "The amount of corn" and "the corn" are the same thing wherever they stand. */
const simplify = (sentence: string): string =>
  sentence.toLowerCase().replace(/\bamount of (the )?/g, "");

const READERS = FORMS.flatMap((form) =>
  form.subjects.flatMap((subject) =>
    WORDINGS.map((wording) => {
      const source = simplify(template(subject, wording, form))
        .replace(/\.$/, "\\.")
        .replace(BLANK, (_, name) => `(?<${name}>${BLANK_PATTERNS[name] ?? "[a-z]+"})`);
      return { form, wording, pattern: new RegExp(`^${source}$`) };
    }),
  ),
);

export const splitSentences = (text: string): string[] =>
  text
    .trim()
    .replace(/\s+/g, " ")
    .split(/(?<=\.) /);

/** The sentence's meaning, or why it has none in this setting. */
export function readStatement(sentence: string, setting: Setting): Statement | string {
  const simple = simplify(sentence);
  for (const { form, wording, pattern } of READERS) {
    const found = pattern.exec(simple)?.groups;
    if (!found) continue;
    const { a, b, unit = setting.unit, singular = unit.slice(0, -1), resource } = found;
    const stranger = [a, b].find((name) => name && !setting.variables.includes(name));
    if (stranger) return `The problem has no ${stranger}.`;
    if (a === b) return `"${sentence}" names ${a} twice.`;
    if (unit !== setting.unit || `${singular}s` !== setting.unit) {
      return `"${sentence}" should measure in ${setting.unit}.`;
    }
    const [p, q, n] = [found.p, found.q, found.n].map(Number);
    return state(form, wording, { a, b, p, q, n, unit, singular, resource }, sentence);
  }
  return `"${sentence}" is not a constraint that the checker can read.`;
}
