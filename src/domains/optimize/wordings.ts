import type { Relation } from "./linear.ts";

/** A way to state a relation. `#` stands for the amount, such as "12 acres". */
export interface Wording {
  phrase: string;
  /** The part of the phrase that tells the relation. */
  words: string;
  relation: Relation;
  /** The kind of limit that the generator uses it for. The reader accepts it in any. */
  kind: string;
  /** One that the starter model has been taught. The others are left for it to learn. */
  plain: boolean;
}

type Frames = Record<string, Partial<Record<Relation, string>>>;

/**
 * Each kind's frames, and for each relation the words that fill their `_`: plain ones, a bar, then
 * the others. Every frame serves both directions, so only that word tells which is meant.
 */
const FRAMES: Record<string, Frames> = {
  bound: {
    "must be _ #": { "<=": "at most |", ">=": "at least |", "=": "exactly | precisely" },
    "must be # or _": {
      "<=": "less | lower, fewer, smaller",
      ">=": "more | higher, greater, larger, bigger, upward",
    },
  },
  total: {
    "must not _ #": {
      "<=": "exceed | surpass, top, pass, overshoot, outstrip",
      ">=": "undercut | miss, trail, undershoot, lag",
    },
    "must _ #": { "<=": "stay within | fit inside", ">=": "reach | attain, cover", "=": "equal |" },
  },
  gap: {
    "has a _ of #": {
      "<=": "maximum | ceiling, cap, limit",
      ">=": "minimum | floor, baseline, guarantee",
    },
    "must not go _ #": { "<=": "above | beyond, past", ">=": "below | under, beneath" },
  },
  ratio: {
    "can be as _ as #": {
      "<=": "high | large, big, much",
      ">=": "low | small, little, tiny",
    },
    "must be # at the _": {
      "<=": "most | highest, largest, utmost",
      ">=": "least | lowest, smallest, fewest",
    },
  },
  budget: {
    "must not _ through #": {
      "<=": "rise | climb, grow, swell, soar",
      ">=": "fall | drop, sink, dip, shrink, slip",
    },
    "is _ at #": { "<=": "capped |", ">=": "floored |", "=": "fixed | pinned" },
  },
};

export const WORDINGS: Wording[] = Object.entries(FRAMES).flatMap(([kind, frames]) =>
  Object.entries(frames).flatMap(([frame, byRelation]) =>
    Object.entries(byRelation).flatMap(([relation, lists]) =>
      lists.split("|").flatMap((list, index) =>
        (list.match(/\w[\w ]*\w/g) ?? []).map((words) => ({
          phrase: frame.replace("_", words),
          words,
          relation: relation as Relation,
          kind,
          plain: index === 0,
        })),
      ),
    ),
  ),
);

/** Amounts that may be written out. The starter model has been taught none of them. */
export const NUMBER_WORDS: Record<number, string> = {
  2: "two",
  3: "three",
  4: "four",
  5: "five",
  6: "six",
  7: "seven",
  8: "eight",
  9: "nine",
  10: "ten",
  15: "fifteen",
  20: "twenty",
  30: "thirty",
  40: "forty",
  50: "fifty",
  60: "sixty",
  70: "seventy",
  80: "eighty",
  90: "ninety",
  100: "a hundred",
};
