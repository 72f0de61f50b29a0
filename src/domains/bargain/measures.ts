import { mean, share } from "../../rl/statistics.ts";
import type { Verdict } from "../domain.ts";

export interface BargainMeasures {
  /** SR: the share of deals that keep the brief. */
  success: number;
  /** The share of deals at any price. */
  deals: number;
  /** AT: the mean turns, where a failure counts as all of them. */
  turns: number;
  /** PG: the mean of price over asking price. Absent without a deal. */
  price?: number;
}

export const BARGAIN_NAMES = { success: "SR", turns: "AT", price: "PG" };

/** Nothing, unless the verdicts are on bargains. */
export function bargainOf(verdicts: Verdict[]): { bargain?: BargainMeasures } {
  const outcomes = verdicts.flatMap(({ outcome }) => outcome ?? []);
  if (!outcomes.length) return {};
  const ratios = outcomes.flatMap(({ price, asking }) =>
    price === undefined ? [] : price / asking,
  );
  return {
    bargain: {
      success: share(verdicts, ({ correct }) => correct),
      deals: ratios.length / verdicts.length,
      turns: mean(outcomes.map(({ turns }) => turns)),
      ...(ratios.length > 0 && { price: mean(ratios) }),
    },
  };
}

export const describeBargain = ({ success, deals, turns, price }: BargainMeasures): string =>
  `SR ${success.toFixed(3)}, AT ${turns.toFixed(2)}, PG ${price?.toFixed(3) ?? "none"}, deals at any price ${deals.toFixed(3)}`;
