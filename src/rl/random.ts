/** What a random stream is derived from, such as `[seed, "probe", step]`. */
export type SeedPath = readonly (string | number)[];

/** A 128-bit hash of the path, so that neighbouring seeds and indices give unrelated streams. */
function hashPath(path: SeedPath): Uint32Array {
  const state = Uint32Array.of(0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a);
  const text = JSON.stringify(path);
  for (let index = 0; index < text.length; index++) {
    let carry = text.charCodeAt(index);
    for (let word = 0; word < 4; word++) {
      carry = Math.imul(state[word] ^ carry, 0x9e3779b1);
      carry ^= carry >>> 15;
      state[word] = carry;
    }
  }
  return state;
}

/**
 * The sfc32 generator. A run derives a fresh stream for each use of randomness, so a checkpoint
 * needs no random state beyond its step.
 */
export class Random {
  private readonly state: Uint32Array;

  constructor(...path: SeedPath) {
    this.state = hashPath(path);
    for (let warmUp = 0; warmUp < 12; warmUp++) this.uint32();
  }

  uint32(): number {
    const state = this.state;
    const result = (state[0] + state[1] + state[3]++) >>> 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result;
  }

  /** In [0, 1). */
  float(): number {
    return this.uint32() / 2 ** 32;
  }

  /** Both ends included. */
  integer(min: number, max: number): number {
    return min + Math.floor(this.float() * (max - min + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.integer(0, items.length - 1)];
  }

  weighted<Item>(items: readonly Item[], weightOf: (item: Item) => number): Item {
    let rest = this.float() * items.reduce((total, item) => total + weightOf(item), 0);
    for (const item of items) {
      rest -= weightOf(item);
      if (rest < 0) return item;
    }
    return items[items.length - 1];
  }

  /** Up to `count` of the items, without repeats, in random order. */
  sample<Item>(items: readonly Item[], count: number): Item[] {
    const pool = [...items];
    const size = Math.min(count, pool.length);
    for (let index = 0; index < size; index++) {
      const other = this.integer(index, pool.length - 1);
      [pool[index], pool[other]] = [pool[other], pool[index]];
    }
    return pool.slice(0, size);
  }
}
