import type { Relation } from "./linear.ts";

/** A way to state a relation. `#` stands for the amount, such as "12 acres". */
export interface Wording {
  phrase: string;
  relation: Relation;
  /** A textbook's wording. The others are what the starter model has yet to learn. */
  plain: boolean;
}

const PHRASES: Record<Relation, { plain: string[]; others: string[] }> = {
  "<=": {
    plain: ["must be at most #", "must be no more than #", "must be # or less"],
    others: [
      "must not exceed #",
      "must not surpass #",
      "must not top #",
      "must not pass #",
      "must not overshoot #",
      "must not outgrow #",
      "must not climb past #",
      "must not rise above #",
      "must not go beyond #",
      "must stay within #",
      "must fit in #",
      "is capped at #",
      "is limited to #",
      "is rationed to #",
      "can be as high as #",
      "can be up to #",
      "has a ceiling of #",
      "has a maximum of #",
      "has an upper limit of #",
      "has an allowance of #",
      "must be # or lower",
      "must be # or under",
      "must be # or smaller",
      "must be # at the highest",
    ],
  },
  ">=": {
    plain: ["must be at least #", "must be no less than #", "must be # or more"],
    others: [
      "must not undercut #",
      "must not undershoot #",
      "must not fall below #",
      "must not dip beneath #",
      "must not sink under #",
      "must not come short of #",
      "must not shrink past #",
      "must reach #",
      "must attain #",
      "must cover #",
      "must meet or beat #",
      "is guaranteed a full #",
      "is never short of #",
      "starts from #",
      "can be as low as #",
      "can be anything from # upward",
      "has a floor of #",
      "has a minimum of #",
      "has a lower limit of #",
      "has a baseline of #",
      "must be # or higher",
      "must be # or over",
      "must be # or greater",
      "must be # at the lowest",
    ],
  },
  "=": {
    plain: ["must be exactly #"],
    others: [
      "must equal #",
      "must match #",
      "is fixed at #",
      "is locked at #",
      "must be precisely #",
      "must be # on the dot",
    ],
  },
};

export const WORDINGS: Wording[] = (["<=", ">=", "="] as const).flatMap((relation) => [
  ...PHRASES[relation].plain.map((phrase) => ({ phrase, relation, plain: true })),
  ...PHRASES[relation].others.map((phrase) => ({ phrase, relation, plain: false })),
]);
