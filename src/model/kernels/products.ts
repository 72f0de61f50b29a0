import { ceilDivide } from "../../gpu/arena.ts";
import type { Binding, Bindings } from "../../gpu/gpu.ts";
import type { Bits } from "../quantize.ts";
import { type Device, elementwise, type Op, op } from "./op.ts";

/** A `PackedMatrix` on the GPU. */
export interface Matrix {
  outputQuads: number;
  inputQuads: number;
  bits: Bits;
  blocks: Binding;
  ranges?: Binding;
}

export interface Term {
  input: Binding;
  matrix: Matrix;
  /**
   * Makes a fused layer's B block-diagonal: its outputs are cut at these quads, from 0 to the last,
   * and each piece has a rank's worth of the low-rank side to itself.
   */
  cuts?: number[];
}

export interface Product extends Term {
  batch: Binding;
  output: Binding;
  /** input x matrix, for the backward pass, in place of input x transpose(matrix). */
  transposed?: boolean;
  /** A second term, added in the same dispatch. */
  lora?: Term;
  /** The columns are a LoRA's rank. */
  narrow?: boolean;
  scale?: number;
  /** [columns], added to every row. */
  bias?: Binding;
  residual?: Binding;
  accumulate?: boolean;
  /**
   * For a shard: the quads in a row of the whole table's side, and where the shard starts in it.
   */
  within?: { quads: number; start: number };
}

const shapeOf = ({ outputQuads, inputQuads, bits }: Matrix) => ({ outputQuads, inputQuads, bits });

function describeTerm(name: string, { matrix, cuts }: Term, transposed: boolean) {
  const { outputQuads, inputQuads } = matrix;
  const ends = cuts ?? [0, outputQuads];
  const parts = ends.slice(1).map((end, part) => {
    const inputs = [part * inputQuads, (part + 1) * inputQuads];
    const outputs = [ends[part], end];
    return transposed ? [...outputs, ...inputs] : [...inputs, ...outputs];
  });
  const [, stride, , columns] = parts[parts.length - 1];
  return { name, ...shapeOf(matrix), parts, stride, columns };
}

const termBindings = (name: string, term?: Term): Bindings => ({
  [name]: term?.matrix.blocks,
  [`${name}RangeTable`]: term?.matrix.ranges,
  [`${name}Input`]: term?.input,
});

export function matmul({ gpu, tuning }: Device, product: Product): Op {
  const { batch, output, lora, bias, residual, within, transposed = false } = product;
  const base = describeTerm("base", product, transposed);
  const terms = lora ? [base, describeTerm("lora", lora, transposed)] : [base];
  const parameters = {
    terms,
    half: tuning.half && base.bits !== 32,
    transposed,
    columnQuads: base.columns,
    inputStart: 0,
    outputStart: 0,
    outputStride: base.columns,
    scale: (product.scale ?? 1).toExponential(),
    bias: Boolean(bias),
    residual: Boolean(residual),
    accumulate: product.accumulate ?? false,
  };
  if (within && transposed) {
    base.stride = within.quads;
    parameters.inputStart = within.start;
  } else if (within) {
    parameters.outputStride = within.quads;
    parameters.outputStart = within.start;
  }
  const bindings = {
    batch,
    output,
    bias,
    residual,
    ...termBindings("base", product),
    ...termBindings("lora", lora),
  };
  const flopsPerRow = 32 * base.outputQuads * base.inputQuads;
  const variants = (product.narrow ? tuning.narrow : tuning.wide).map(({ upToRows, tile }) => {
    const columnTiles = ceilDivide(base.columns, tile.quads * tile.across);
    const grid = (rows: number) => [columnTiles, ceilDivide(rows, tile.rows * tile.down)] as const;
    return {
      upToRows,
      run: op(gpu, "matmul", { ...parameters, tile }, bindings, grid, flopsPerRow),
    };
  });
  const last = variants[variants.length - 1];
  return (rows) => (variants.find(({ upToRows }) => rows <= upToRows) ?? last).run(rows);
}

/** Adds to the gradient of A, or of B when `cuts` is given. See lora-gradient.wgsl. */
export function loraGradient(
  { gpu, tuning }: Device,
  buffers: { batch: Binding; wide: Binding; narrow: Binding },
  gradient: Matrix,
  cuts?: number[],
): Op {
  const { outputQuads, inputQuads } = gradient;
  const [wideQuads, rankQuads] = cuts ? [outputQuads, inputQuads] : [inputQuads, outputQuads];
  const narrowQuads = rankQuads * (cuts ? cuts.length - 1 : 1);
  // Split sums meet in workgroup memory, which holds those of two quads.
  const quads =
    (tuning.gradient.splits > 1 ? [2] : [4, 2]).find((size) => rankQuads % size === 0) ?? 1;
  const parameters = { ...tuning.gradient, wideQuads, narrowQuads, quads, ends: cuts ?? false };
  const grid = [ceilDivide(wideQuads, tuning.gradient.across), narrowQuads / quads] as const;
  return op(
    gpu,
    "lora-gradient",
    parameters,
    { ...buffers, gradient: gradient.blocks },
    () => grid,
  );
}

export function embed(
  device: Device,
  buffers: { batch: Binding; nodes: Binding; output: Binding },
  matrix: Matrix,
  firstToken: number,
): Op {
  const bindings = { ...buffers, ...termBindings("table", { input: buffers.nodes, matrix }) };
  return elementwise(
    device,
    "embed",
    matrix.inputQuads,
    { matrix: shapeOf(matrix), firstToken, half: device.tuning.half },
    bindings,
  );
}
