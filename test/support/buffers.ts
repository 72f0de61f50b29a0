import { afterEach } from "vitest";
import { Arena, roundUp, slice } from "../../src/gpu/arena.ts";
import { uploadMatrix } from "../../src/model/base-model.ts";
import { ROW_UNIT } from "../../src/model/kernels/op.ts";
import { PackedMatrix } from "../../src/model/quantize.ts";
import { gpu } from "./gpu.ts";
import { unpack } from "./reference.ts";

export const arena = new Arena(gpu);
afterEach(() => arena.free());

export const words = (...values) => arena.upload(Int32Array.from(values));
export const batchOf = (rows, first = 0) => words(rows, first);

/** Rows on the GPU. The padding after them is NaN, which shows if a kernel lets it leak. */
export function put(rows) {
  const padded = new Float32Array(roundUp(rows.length, ROW_UNIT) * rows[0].length).fill(Number.NaN);
  padded.set(rows.flat());
  return arena.upload(padded);
}

export const blank = (rows, width) =>
  arena.upload(new Float32Array(roundUp(rows, ROW_UNIT) * width).fill(Number.NaN));

export const get = async (binding, count) =>
  new Float32Array(await gpu.read(slice(binding, 0, count)));

/** The matrix on the GPU, and the weights that it holds after quantizing. */
export function putMatrix(weights, bits = 32) {
  const packed = new PackedMatrix(weights.length, weights[0].length, bits);
  packed.set(0, Float32Array.from(weights.flat()));
  return {
    matrix: uploadMatrix(arena, packed),
    held: unpack(packed, weights.length, weights[0].length),
    packed,
  };
}

export const run = (rows, ...ops) => gpu.run(ops.map((op) => op(rows)));
