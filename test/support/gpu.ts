import { afterAll, expect } from "vitest";
import { openDawn } from "../../src/cli/dawn.ts";
import { folderFiles } from "../../src/cli/model-files.ts";
import { defaultTuning, HARDWARE, SOFTWARE } from "../../src/gpu/tuning.ts";
import { openCheckpoint } from "../../src/model/checkpoint.ts";
import { GpuEngine } from "../../src/model/gpu-engine.ts";
import { Weights } from "../../src/model/weights.ts";

/** Default limits and no optional feature, which is all that the engine may need. */
export const gpu = await openDawn([]);
afterAll(() => gpu.device.destroy());

/** Compiling costs more than a tiny model's arithmetic, so these have few tiles. See `TILES` for all. */
function withTiles(candidates, wide, narrow) {
  const tuning = defaultTuning(candidates);
  const pick = (kind, indices) => indices.map((index) => tuning[kind][index]);
  return { ...tuning, wide: pick("wide", wide), narrow: pick("narrow", narrow) };
}
export const SOFTWARE_TUNING = withTiles(SOFTWARE, [1], [1]);
/** Split sums for a few rows, and staged tiles for more. */
export const HARDWARE_TUNING = withTiles(HARDWARE, [1, 3], [0]);
/** For tests that are not about the products. */
export const UNSTAGED_TUNING = withTiles(HARDWARE, [0], [0]);

/** Both kinds of kernels run on whatever adapter there is. */
export const DEVICES = [
  ["software tuning", { gpu, tuning: SOFTWARE_TUNING }],
  ["hardware tuning", { gpu, tuning: HARDWARE_TUNING }],
];

/** The norm of the difference over the norm of `expected`. It fails on anything not finite. */
export function relativeError(actual, expected) {
  expect(actual.length).toBe(expected.length);
  expect(actual.length).toBeGreaterThan(0);
  let difference = 0;
  let size = 0;
  for (let index = 0; index < actual.length; index++) {
    difference += (actual[index] - expected[index]) ** 2;
    size += expected[index] ** 2;
  }
  expect(Number.isFinite(difference), "all values are finite").toBe(true);
  return Math.sqrt(difference / (size || 1));
}

export function largestGap(actual, expected) {
  relativeError(actual, expected);
  return Math.max(...actual.map((value, index) => Math.abs(value - expected[index])));
}

/** An engine on one of the tiny random models, which have no tokenizer. */
export async function tinyEngine(
  device,
  name,
  { endTokens = [], source, precision = "f32", shardWeights, ...options } = {},
) {
  const tensors = source ?? (await openCheckpoint(folderFiles(`test/fixtures/${name}`)));
  const tokenizer = { endTokens, decode: (tokens) => tokens.join(" ") };
  return GpuEngine.load(device, new Weights(tensors, precision, { shardWeights }), tokenizer, {
    workspaceBytes: 2 ** 28,
    ...options,
  });
}

/** A device for each tile of the matrix product that the tuner may choose. */
export const TILES = [
  ...new Map(
    [SOFTWARE, HARDWARE].flatMap((candidates) =>
      [...candidates.wide, ...candidates.narrow]
        .flatMap(({ tiles }) => tiles)
        .map((tile) => [
          Object.values(tile).join(" "),
          { gpu, tuning: { ...defaultTuning(candidates), wide: [{ upToRows: 1, tile }] } },
        ]),
    ),
  ),
];
