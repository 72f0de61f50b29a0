/** How a workgroup covers the output of a matrix product. Columns count quads of four. */
export interface Tile {
  /** One thread's rows and quads. */
  rows: number;
  quads: number;
  /** The workgroup's threads along the columns, the rows and the reduction. */
  across: number;
  down: number;
  splits: number;
  /** Inputs and dequantized weights go through workgroup memory. Needs `splits` of 1. */
  staged: boolean;
}

/** The first tile that is meant for at least the batch's rows is used, or else the last. */
export type Tiles = { upToRows: number; tile: Tile }[];

/** The shapes that kernels are specialized to. They change rounding, so a run keeps its tuning. */
export interface Tuning {
  /** Products with many columns. */
  wide: Tiles;
  /** Products whose columns are a LoRA's rank. */
  narrow: Tiles;
  /** Threads in a workgroup where they do not cooperate. */
  threads: number;
  /** Threads that share a row of activations, a row of logits, and a decoding row's keys. */
  lanes: { row: number; vocabulary: number; keys: number };
  /** One thread takes all the query heads of a key head. */
  headsTogether: boolean;
  /** Threads along the columns and along the rows of a LoRA gradient. */
  gradient: { across: number; splits: number };
  /** Dequantized weights are staged in f16. Sums stay f32. Needs `shader-f16`. */
  half: boolean;
  /** Lanes combine their results by subgroup operations. Needs `subgroups`. */
  subgroups: boolean;
}

const tile = (
  rows: number,
  quads: number,
  across: number,
  down: number,
  splits = 1,
  staged = false,
): Tile => ({ rows, quads, across, down, splits, staged });

/** What is worth measuring on a kind of device. The first of each list is the default. */
export interface Candidates {
  fixed: Pick<Tuning, "threads" | "gradient">;
  wide: { upToRows: number; tiles: Tile[] }[];
  narrow: { upToRows: number; tiles: Tile[] }[];
  lanes: Tuning["lanes"][];
  headsTogether: boolean[];
  /** Whether `half` and `subgroups` are worth trying. */
  features: boolean;
}

/**
 * A CPU runs a workgroup as SIMD lanes: barriers are dear, and loads that all lanes share are cheap.
 * All of these add in the same order.
 */
export const SOFTWARE: Candidates = {
  fixed: { threads: 16, gradient: { across: 16, splits: 1 } },
  wide: [
    { upToRows: 1, tiles: [tile(1, 1, 16, 1)] },
    { upToRows: 8, tiles: [tile(8, 1, 16, 1), tile(4, 4, 4, 1)] },
    { upToRows: 64, tiles: [tile(16, 1, 16, 1), tile(8, 4, 4, 1)] },
    { upToRows: 128, tiles: [tile(16, 1, 16, 1), tile(16, 4, 4, 1)] },
  ],
  narrow: [
    { upToRows: 1, tiles: [tile(1, 1, 4, 1)] },
    { upToRows: 64, tiles: [tile(1, 4, 1, 16), tile(2, 4, 1, 4)] },
    { upToRows: 512, tiles: [tile(2, 4, 1, 16), tile(4, 4, 1, 4)] },
  ],
  lanes: [{ row: 1, vocabulary: 1, keys: 1 }],
  headsTogether: [true],
  features: false,
};

/**
 * A GPU wants many threads with few registers each. Small batches get them by splitting the sums.
 */
export const HARDWARE: Candidates = {
  fixed: { threads: 64, gradient: { across: 8, splits: 16 } },
  wide: [
    { upToRows: 1, tiles: [tile(1, 1, 8, 1, 16), tile(1, 1, 16, 1, 6)] },
    { upToRows: 16, tiles: [tile(4, 1, 8, 1, 16), tile(8, 1, 16, 1, 6)] },
    {
      upToRows: 64,
      tiles: [tile(8, 1, 16, 1, 6), tile(4, 1, 8, 1, 16), tile(2, 1, 8, 16, 1, true)],
    },
    {
      upToRows: 512,
      tiles: [tile(4, 1, 16, 16, 1, true), tile(8, 1, 16, 8, 1, true), tile(8, 2, 16, 4)],
    },
  ],
  narrow: [{ upToRows: 512, tiles: [tile(2, 1, 4, 1, 16), tile(4, 1, 4, 4, 6)] }],
  lanes: [
    { row: 64, vocabulary: 256, keys: 32 },
    { row: 64, vocabulary: 256, keys: 8 },
  ],
  headsTogether: [false, true],
  features: true,
};

export function defaultTuning({ fixed, wide, narrow, lanes, headsTogether }: Candidates): Tuning {
  const first = (classes: Candidates["wide"]) =>
    classes.map(({ upToRows, tiles }) => ({ upToRows, tile: tiles[0] }));
  return {
    ...fixed,
    wide: first(wide),
    narrow: first(narrow),
    lanes: lanes[0],
    headsTogether: headsTogether[0],
    half: false,
    subgroups: false,
  };
}
