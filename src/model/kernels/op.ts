import { ceilDivide } from "../../gpu/arena.ts";
import type { Bindings, Dispatch, Gpu } from "../../gpu/gpu.ts";
import type { KernelParameters } from "../../gpu/shaders.ts";
import type { Tuning } from "../../gpu/tuning.ts";

export interface Device {
  gpu: Gpu;
  tuning: Tuning;
}

/** A kernel bound to its buffers. `rows` is an upper bound on the rows of its batch. */
export type Op = (rows: number) => Dispatch;

export const dispatches = (ops: Op[], rows: number): Dispatch[] => ops.map((op) => op(rows));

/** Activation buffers hold a multiple of this many rows, so that no tile reads past their end. */
export const ROW_UNIT = 64;

const MAX_WORKGROUPS = 65_535;

/** Compiles and binds on first use, and never again. */
export function op(
  gpu: Gpu,
  name: string,
  parameters: KernelParameters,
  bindings: Bindings,
  grid: (rows: number) => Dispatch["grid"],
  flopsPerRow = 0,
): Op {
  let bound: Omit<Dispatch, "grid"> | undefined;
  return (rows) => {
    bound ??= gpu.bind(name, parameters, bindings);
    const { label, pipeline, bindGroup } = bound;
    return { label, pipeline, bindGroup, grid: grid(rows), flops: rows * flopsPerRow };
  };
}

/** For kernels that open with `eachItem`. */
export function elementwise(
  { gpu }: Device,
  name: string,
  itemsPerRow: number,
  parameters: KernelParameters,
  bindings: Bindings,
): Op {
  const threads = 64;
  return op(gpu, name, { ...parameters, threads }, bindings, (rows) => {
    const groups = ceilDivide(rows * itemsPerRow, threads);
    const folds = ceilDivide(groups, MAX_WORKGROUPS);
    return [ceilDivide(groups, folds), folds];
  });
}

/** For kernels that open with `eachRow`. Each row gets `columns` workgroups. */
export function rowwise(
  { gpu, tuning }: Device,
  name: string,
  lanes: number,
  parameters: KernelParameters,
  bindings: Bindings,
  columns = 1,
): Op {
  const threads = lanes === 1 ? tuning.threads : lanes;
  const subgroups = tuning.subgroups && lanes > 1;
  return op(gpu, name, { ...parameters, lanes, threads, subgroups }, bindings, (rows) => [
    ceilDivide(rows * lanes, threads),
    columns,
  ]);
}
