import type { Relation } from "./linear.ts";

/** A way to state a relation. `#` stands for the amount, such as "12 acres". */
export interface Wording {
  phrase: string;
  relation: Relation;
  /** One that the starter model has been taught. The others are left for it to learn. */
  plain: boolean;
}

/**
 * Frames, and for each relation the words that fill their `_`: plain ones, a bar, then the others.
 * Every frame serves both directions, so only that word tells which is meant.
 */
const FRAMES: Record<string, Partial<Record<Relation, string>>> = {
  "must be _ #": {
    "<=": "at most, no more than |",
    ">=": "at least, no less than |",
    "=": "exactly | precisely",
  },
  "must not _ #": {
    "<=": "exceed, surpass | top, pass, overshoot, outgrow, outstrip",
    ">=": "undercut, miss | trail, undershoot, underrun",
  },
  "must not go _ #": { "<=": "above | beyond, past", ">=": "below | under, beneath" },
  "must _ #": {
    "<=": "stay within | fit inside",
    ">=": "reach | attain, cover, achieve",
    "=": "equal | match",
  },
  "must be # or _": {
    "<=": "less, lower | fewer, smaller",
    ">=": "more, higher | greater, larger, upward",
  },
  "has a _ of #": {
    "<=": "maximum | ceiling, cap, limit",
    ">=": "minimum | floor, baseline, guarantee",
  },
  "can be as _ as #": { "<=": "high | large, big, much", ">=": "low | small, little, tiny" },
  "must be # at the _": {
    "<=": "most | highest, largest, utmost",
    ">=": "least | lowest, smallest",
  },
  "is _ at #": { "<=": "capped |", ">=": "floored |", "=": "fixed | locked, pinned" },
};

export const WORDINGS: Wording[] = Object.entries(FRAMES).flatMap(([frame, byRelation]) =>
  Object.entries(byRelation).flatMap(([relation, lists]) =>
    lists.split("|").flatMap((list, index) =>
      (list.match(/\w[\w ]*\w/g) ?? []).map((words) => ({
        phrase: frame.replace("_", words),
        relation: relation as Relation,
        plain: index === 0,
      })),
    ),
  ),
);
