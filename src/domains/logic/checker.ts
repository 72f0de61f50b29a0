/** Proves that a puzzle has one solution, by propagation and search. A set of houses is a bit mask. */
import { type Clue, KINDS, MAX_SIDE, type Value } from "./clues.ts";

/** By kind and by the other's possible houses: the houses that it leaves to the subject, and the reverse. */
const SUPPORT = new Map(
  KINDS.map((kind) => {
    const table = (holds: (own: number, other: number) => boolean) =>
      Uint8Array.from({ length: 1 << MAX_SIDE }, (_, others) => {
        let mask = 0;
        for (let own = 0; own < MAX_SIDE; own++) {
          for (let other = 0; other < MAX_SIDE; other++)
            if (others & (1 << other) && holds(own, other)) mask |= 1 << own;
        }
        return mask;
      });
    return [kind, [table(kind.holds), table((own, other) => kind.holds(other, own))]];
  }),
);

/** Hundreds of times what any generated puzzle takes. */
const MAX_GUESSES = 20_000;

export class TooOpen extends Error {}

interface Arc {
  to: number;
  from: number;
  support: Uint8Array;
}

const isSingle = (mask: number) => (mask & (mask - 1)) === 0;

/** Narrows the masks until nothing changes. False if some value has no house left. */
function narrow(masks: Uint8Array, arcs: Arc[], houses: number): boolean {
  for (let changed = true; changed;) {
    changed = false;
    const keep = (index: number, allowed: number) => {
      changed ||= (masks[index] & ~allowed) !== 0;
      masks[index] &= allowed;
    };
    for (const { to, from, support } of arcs) keep(to, support[masks[from]]);
    for (let first = 0; first < masks.length; first += houses) {
      let [once, twice, taken] = [0, 0, 0];
      for (const mask of masks.subarray(first, first + houses)) {
        if (!mask || (isSingle(mask) && taken & mask)) return false;
        if (isSingle(mask)) taken |= mask;
        twice |= once & mask;
        once |= mask;
      }
      if (once !== (1 << houses) - 1) return false;
      for (let index = first; index < first + houses; index++) {
        if (!isSingle(masks[index])) keep(index, masks[index] & ~twice & ~taken || ~taken);
      }
    }
  }
  return true;
}

/** Up to two solutions, each giving every value's house from 1. `columns` is [attributes, houses]. */
export function solutionsOf(columns: Value[][], clues: Clue[]): Map<Value, number>[] {
  const [values, houses] = [columns.flat(), columns[0].length];
  const start = new Uint8Array(values.length).fill((1 << houses) - 1);
  const arcs: Arc[] = [];
  for (const { subject, kind, other } of clues) {
    const [own, [forward, backward] = []] = [values.indexOf(subject.value), SUPPORT.get(kind)];
    if (typeof other === "number") start[own] &= forward[1 << (other - 1)];
    else {
      const from = values.indexOf(other.value);
      arcs.push({ to: own, from, support: forward }, { to: from, from: own, support: backward });
    }
  }
  // Values that no clue links come last, or each of their orders would be tried on a dead end.
  const order = [...new Set([...arcs.map(({ to }) => to), ...values.keys()])];
  const found: Map<Value, number>[] = [];
  let guesses = 0;
  function search(masks: Uint8Array): void {
    if (++guesses > MAX_GUESSES) throw new TooOpen();
    if (!narrow(masks, arcs, houses)) return;
    const open = order.find((index) => !isSingle(masks[index]));
    if (open === undefined) {
      found.push(new Map(values.map((value, index) => [value, Math.log2(masks[index]) + 1])));
      return;
    }
    for (let house = 1; house <= masks[open] && found.length < 2; house <<= 1)
      if (masks[open] & house) search(masks.with(open, house));
  }
  search(start);
  return found;
}
