import type { Random } from "../../rl/random.ts";
import type { Constraint, Program } from "./linear.ts";

/** The facts that a context's constraints refer to. */
export interface Setting {
  variables: string[];
  /** Plural, such as "acres". */
  unit: string;
  /** What a budget constraint may spend, such as "hours of labor". */
  resources: string[];
  base: Program;
  /** No amount can reach it. Absent where amounts have no limit. */
  ceiling?: number;
  /** The generator's amounts are this many times its usual ones. */
  scale: number;
}

interface Scenario {
  sense: Program["sense"];
  /** The opening sentence, given the items and their total: a limit, or a range to minimize in. */
  opening: (items: string, total: string) => string;
  items: string;
  unit: string;
  resources: string[];
}

const SCENARIOS: Scenario[] = [
  {
    sense: "Maximize",
    opening: (items, total) => `A farm plants ${items} on at most ${total} acres.`,
    items: "wheat corn oats barley rye beans",
    unit: "acres",
    resources: ["hours of labor", "bags of seed"],
  },
  {
    sense: "Maximize",
    opening: (items, total) => `A cafe makes ${items}, at most ${total} liters in all.`,
    items: "tea coffee cocoa juice lemonade soup",
    unit: "liters",
    resources: ["minutes of work", "spoons of sugar"],
  },
  {
    sense: "Maximize",
    opening: (items, total) => `A mill weaves ${items}, at most ${total} meters a day.`,
    items: "silk wool cotton linen denim velvet",
    unit: "meters",
    resources: ["minutes of work", "grams of dye"],
  },
  {
    sense: "Maximize",
    opening: (items, total) => `A ship carries ${items} and holds at most ${total} tons.`,
    items: "rice salt timber steel paper glass",
    unit: "tons",
    resources: ["hours of labor", "crates"],
  },
  {
    sense: "Maximize",
    opening: (items, total) => `A tutor teaches ${items} for at most ${total} hours a month.`,
    items: "math music physics history art chess",
    unit: "hours",
    resources: ["minutes of planning", "worksheets"],
  },
  {
    sense: "Minimize",
    opening: (items, total) => `A zoo buys ${items} and needs ${total} kilos.`,
    items: "hay fruit fish grain meat lettuce",
    unit: "kilos",
    resources: ["minutes of work", "cups of ice"],
  },
  {
    sense: "Minimize",
    opening: (items, total) => `A builder orders ${items}, ${total} tons in all.`,
    items: "sand gravel clay cement lime slate",
    unit: "tons",
    resources: ["liters of fuel", "hours of labor"],
  },
  {
    sense: "Minimize",
    opening: (items, total) => `A school mixes ${items} into ${total} kilos of snacks.`,
    items: "granola popcorn chocolate coconut mango banana",
    unit: "kilos",
    resources: ["spoons of sugar", "minutes of work"],
  },
];

const MAX_TOTAL = 199;
const PRICES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];

export const list = (items: (string | number)[]): string =>
  `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;

export interface Scene {
  text: string;
  setting: Setting;
}

/** `totals` is the limit on the total, after the least total where there is one. */
function stage(scenario: Scenario, variables: string[], prices: number[], totals: number[]): Scene {
  const { sense, opening, unit, resources } = scenario;
  const terms = Object.fromEntries(variables.map((name) => [name, 1]));
  const constraints = totals.map(
    (bound, at): Constraint => ({ terms, relation: at < totals.length - 1 ? ">=" : "<=", bound }),
  );
  const [verb, goal] = sense === "Maximize" ? ["earn", "income"] : ["cost", "cost"];
  const text = [
    opening(list(variables), totals.join(" to ")),
    `They ${verb} ${list(prices)} dollars per ${unit.slice(0, -1)}.`,
    `${sense} the ${goal}.`,
  ].join(" ");
  const objective = Object.fromEntries(variables.map((name, index) => [name, prices[index]]));
  const base = { sense, objective, constraints, integers: [], binaries: [] };
  const ceiling = Math.max(MAX_TOTAL, ...totals) + 1;
  return { text, setting: { variables, unit, resources, base, ceiling, scale: 1 } };
}

/** A word problem with an objective and a limit on the total, which keeps every amount bounded. */
export function drawScenario(random: Random): Scene {
  const scenario = random.pick(SCENARIOS);
  const variables = random.sample(scenario.items.split(" "), Infinity);
  const prices = random.sample(PRICES, variables.length);
  const totals = [random.integer(180, MAX_TOTAL)];
  if (scenario.sense === "Minimize") totals.unshift(random.integer(30, 50));
  return stage(scenario, variables, prices, totals);
}

/** The scenario that the text opens with, which may have any items and numbers. */
export function readScenario(text: string): Scene | undefined {
  const itemsOf = (listed: string) => listed.split(/, | and /);
  for (const scenario of SCENARIOS) {
    const totals = scenario.sense === "Minimize" ? String.raw`(\d+ to \d+)` : String.raw`(\d+)`;
    const opening = scenario.opening("([a-z, ]+?)", totals);
    const found = new RegExp(String.raw`^${opening} They \w+ ([\d., and]+) dollars`).exec(text);
    if (!found) continue;
    const [variables, prices] = [itemsOf(found[1]), itemsOf(found[3]).map(Number)];
    const isSound =
      new Set(variables).size === prices.length &&
      variables.every((name) => /^[a-z]+$/.test(name)) &&
      prices.every((price) => price > 0);
    const scene = stage(scenario, variables, prices, found[2].split(" to ").map(Number));
    if (isSound && variables.length === prices.length && text.startsWith(scene.text)) return scene;
  }
  return undefined;
}

export const askingForConstraints = (text: string): string => `Add constraints:\n${text}`;
