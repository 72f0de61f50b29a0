import type { Random } from "../../rl/random.ts";
import type { LinearProgram } from "./linear.ts";

/** The facts that a context's constraints refer to. */
export interface Setting {
  variables: string[];
  /** Plural, such as "acres". */
  unit: string;
  /** What a budget constraint may spend, such as "hours of labor". */
  resources: string[];
  base: LinearProgram;
}

interface Scenario {
  sense: LinearProgram["sense"];
  /** The opening sentence, given the list of items and the total. */
  opening: (items: string, total: number) => string;
  items: string;
  unit: string;
  resources: string[];
}

/** Every amount can be fractional, so a model needs no integer variables. */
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
    opening: (items, total) => `A zoo buys ${items} and needs at least ${total} kilos.`,
    items: "hay fruit fish grain meat lettuce",
    unit: "kilos",
    resources: ["minutes of work", "cups of ice"],
  },
  {
    sense: "Minimize",
    opening: (items, total) => `A builder orders ${items}, at least ${total} tons in all.`,
    items: "sand gravel clay cement lime slate",
    unit: "tons",
    resources: ["liters of fuel", "hours of labor"],
  },
  {
    sense: "Minimize",
    opening: (items, total) => `A school mixes ${items} into at least ${total} kilos of snacks.`,
    items: "granola popcorn chocolate coconut mango banana",
    unit: "kilos",
    resources: ["spoons of sugar", "minutes of work"],
  },
];

const VARIABLES = 3;
const PRICES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];

const list = (items: (string | number)[]): string =>
  `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;

/** A word problem with an objective and one constraint, which keeps it bounded. */
export function drawScenario(random: Random): { text: string; setting: Setting } {
  const { sense, opening, items, unit, resources } = random.pick(SCENARIOS);
  const variables = random.sample(items.split(" "), VARIABLES);
  const prices = random.sample(PRICES, VARIABLES);
  const total = random.integer(60, 99);
  const [verb, goal] = sense === "Maximize" ? ["earn", "income"] : ["cost", "cost"];
  const text = [
    opening(list(variables), total),
    `They ${verb} ${list(prices)} dollars per ${unit.slice(0, -1)}.`,
    `${sense} the ${goal}.`,
  ].join(" ");
  const base: LinearProgram = {
    sense,
    objective: Object.fromEntries(variables.map((name, index) => [name, prices[index]])),
    constraints: [
      {
        terms: Object.fromEntries(variables.map((name) => [name, 1])),
        relation: sense === "Maximize" ? "<=" : ">=",
        bound: total,
      },
    ],
  };
  return { text, setting: { variables, unit, resources, base } };
}
