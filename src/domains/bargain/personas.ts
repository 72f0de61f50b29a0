/** Who sells: a temper, and three things that can move it. Each split has its own of both. */
import { Random } from "../../rl/random.ts";
import { LEVERS, type Lever, namesOf } from "./catalog.ts";

export interface Persona {
  temper: string;
  /** It leaves at this many turns that annoy it. */
  patience: number;
  /** What it concedes to a good argument, and the least that it takes, in % of the asking price. */
  step: number;
  floor: number;
  /** A threat to walk away wins a little. Otherwise it annoys. */
  yields: boolean;
  concerns: Lever[];
}

type Temper = [temper: string, patience: number, step: number, floor: number, yields: boolean];

const TEMPERS: Record<string, Temper[]> = {
  train: [
    ["easygoing", 4, 10, 45, true],
    ["brisk", 2, 15, 50, false],
    ["proud", 3, 10, 55, false],
    ["anxious", 3, 10, 50, true],
  ],
  tune: [
    ["curt", 2, 10, 45, true],
    ["haughty", 3, 15, 50, false],
    ["stubborn", 4, 10, 55, false],
  ],
  test: [
    ["gruff", 2, 10, 50, false],
    ["wavering", 3, 15, 55, true],
    ["guarded", 3, 10, 45, false],
  ],
};

/** Places in the list of levers. Turning a shape round the list gives six sets of concerns. */
const SHAPES: Record<string, number[]> = { train: [0, 1, 3], tune: [0, 1, 4], test: [0, 1, 2] };

export const personasOf = (split: string): Persona[] =>
  TEMPERS[split].flatMap(([temper, patience, step, floor, yields]) =>
    namesOf(LEVERS).map((_, turn, levers) => {
      const concerns = SHAPES[split].map((place) => levers[(place + turn) % levers.length]);
      return { temper, patience, step, floor, yields, concerns };
    }),
  );

/** Its seed sets the order of its concerns and the wording of its hints. */
export interface Seller extends Persona {
  seed: number;
}

export function drawSeller(random: Random, split = "train"): Seller {
  const persona = random.pick(personasOf(split));
  const seed = random.uint32();
  return { ...persona, concerns: new Random(seed).sample(persona.concerns, 3), seed };
}
