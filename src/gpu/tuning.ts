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
}

const tile = (
  rows: number,
  quads: number,
  across: number,
  down: number,
  splits = 1,
  staged = false,
): Tile => ({ rows, quads, across, down, splits, staged });

/** A CPU runs a workgroup as SIMD lanes: barriers are dear, and loads that all lanes share are cheap. */
export const SOFTWARE: Tuning = {
  wide: [
    { upToRows: 4, tile: tile(4, 1, 16, 1) },
    { upToRows: 64, tile: tile(16, 1, 16, 1) },
  ],
  narrow: [{ upToRows: 64, tile: tile(1, 4, 1, 16) }],
  threads: 16,
  lanes: { row: 1, vocabulary: 1, keys: 1 },
  headsTogether: true,
  gradient: { across: 16, splits: 1 },
};

/** A GPU wants many threads with few registers each. */
export const HARDWARE: Tuning = {
  wide: [
    { upToRows: 2, tile: tile(1, 1, 8, 1, 16) },
    { upToRows: 64, tile: tile(8, 1, 8, 1, 16) },
    { upToRows: 1024, tile: tile(4, 1, 16, 16, 1, true) },
  ],
  narrow: [{ upToRows: 64, tile: tile(2, 1, 4, 1, 16) }],
  threads: 64,
  lanes: { row: 64, vocabulary: 256, keys: 32 },
  headsTogether: false,
  gradient: { across: 8, splits: 16 },
};
