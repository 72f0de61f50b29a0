import { Arena } from "../gpu/arena.ts";
import { type Dispatch, type Gpu, OPTIONAL_FEATURES } from "../gpu/gpu.ts";
import { type Candidates, defaultTuning, HARDWARE, SOFTWARE, type Tuning } from "../gpu/tuning.ts";
import { Random } from "../rl/random.ts";
import { uploadMatrix } from "./base-model.ts";
import type { FileCache } from "./file-cache.ts";
import { pathAttention } from "./kernels/attention.ts";
import type { Device } from "./kernels/op.ts";
import { matmul } from "./kernels/products.ts";
import { rmsNorm } from "./kernels/rows.ts";
import { type Bits, PackedMatrix } from "./quantize.ts";

/** No new trial starts after this long. What is left undecided keeps its default. */
const BUDGET_MS = 4000;
const TRIAL_MS = 12;
/** A rival must win by this factor, so that noise does not choose. */
const MARGIN = 0.92;

/** Rivals for one part of the tuning, and the work that decides between them. */
interface Decision {
  rivals(best: Tuning): Tuning[];
  work(device: Device): Dispatch;
}

export const isSupported = ({ device: { features } }: Gpu, { half, subgroups }: Tuning): boolean =>
  (!half || features.has("shader-f16")) && (!subgroups || features.has("subgroups"));

/** In order of weight, on the shapes of a small pretrained model. */
function decisions(arena: Arena, candidates: Candidates): Decision[] {
  const [width, outputs, maxRows, keys] = [576, 1536, 512, 256];
  const shape = { width, normEpsilon: 1e-5, heads: 9, kvHeads: 3, headSize: 64 };
  const random = new Random("tuning");
  const values = new Float32Array(outputs * width).map(() => random.float() - 0.5);
  const matrixOf = (rows: number, bits: Bits) => {
    const packed = new PackedMatrix(rows, width, bits);
    packed.set(0, values.subarray(0, rows * width));
    return uploadMatrix(arena, packed);
  };
  const matrices = { wide: matrixOf(outputs, 8), narrow: matrixOf(32, 32) };
  const [input, output] = [arena.upload(values), arena.words(maxRows * outputs)];
  const batchOf = (rows: number) => arena.upload(Uint32Array.of(rows, 0));
  const product = (kind: keyof typeof matrices, rows: number) => (device: Device) =>
    matmul(device, {
      batch: batchOf(rows),
      input,
      matrix: matrices[kind],
      output,
      narrow: kind === "narrow",
    })(rows);
  const nodes = arena.upload(
    new Uint32Array(4 * 64).map((_, at) => [0, keys - 1, at >> 2, 0][at % 4]),
  );
  const paths = arena.upload(new Uint32Array(keys * 64).map((_, at) => at % 2048));
  const attention = (device: Device) =>
    pathAttention(
      device,
      shape,
      { batch: batchOf(64), nodes, paths, queries: input, cache: input, output },
      64,
    )(64);
  const norm = (device: Device) =>
    rmsNorm(device, shape, { batch: batchOf(16), input, gain: input, output })(16);

  const tiles = (kind: keyof typeof matrices) =>
    candidates[kind].map(
      ({ upToRows, tiles: [, ...others] }, index): Decision => ({
        rivals: (best) =>
          others.map((tile) => ({ ...best, [kind]: best[kind].with(index, { upToRows, tile }) })),
        work: product(kind, upToRows),
      }),
    );
  const switchOn = (change: Partial<Tuning>) => (best: Tuning) =>
    candidates.features ? [{ ...best, ...change }] : [];
  return [
    ...tiles("wide").reverse(),
    ...tiles("narrow").reverse(),
    {
      rivals: (best) => candidates.lanes.slice(1).map((lanes) => ({ ...best, lanes })),
      work: attention,
    },
    { rivals: switchOn({ subgroups: true }), work: norm },
    { rivals: switchOn({ half: true }), work: product("wide", maxRows) },
    {
      rivals: (best) =>
        candidates.headsTogether.slice(1).map((headsTogether) => ({ ...best, headsTogether })),
      work: attention,
    },
  ];
}

/** Milliseconds for one dispatch, once it is compiled, without the cost of waiting for it. */
export async function timeDispatch(
  gpu: Gpu,
  dispatch: Dispatch,
  leastMs = TRIAL_MS,
): Promise<number> {
  async function time(dispatches: Dispatch[]): Promise<number> {
    const started = performance.now();
    gpu.run(dispatches);
    await gpu.finish();
    return performance.now() - started;
  }
  await time([dispatch]);
  const waiting = await time([]);
  for (let count = 1; ; count *= 4) {
    const ms = (await time(Array(count).fill(dispatch))) - waiting;
    if (ms > Math.max(leastMs, 2 * waiting)) return ms / count;
  }
}

export async function measureTuning(
  gpu: Gpu,
  candidates: Candidates,
  budgetMs = BUDGET_MS,
): Promise<Tuning> {
  const deadline = performance.now() + budgetMs;
  const arena = new Arena(gpu);
  let best = defaultTuning(candidates);
  try {
    for (const { rivals, work } of decisions(arena, candidates)) {
      let bestMs: number | undefined;
      for (const tuning of rivals(best).filter((rival) => isSupported(gpu, rival))) {
        if (performance.now() > deadline) return best;
        bestMs ??= await timeDispatch(gpu, work({ gpu, tuning: best }));
        const ms = await timeDispatch(gpu, work({ gpu, tuning }));
        if (ms < MARGIN * bestMs) [best, bestMs] = [tuning, ms];
      }
    }
    return best;
  } finally {
    arena.free();
  }
}

const candidatesFor = ({ software }: Gpu["adapter"]) => (software ? SOFTWARE : HARDWARE);

/** Its name in the cache, which changes when the device or the candidates do. */
export function tuningFile(adapter: Gpu["adapter"], features: ReadonlySet<string>): string {
  const used = OPTIONAL_FEATURES.filter((feature) => features.has(feature));
  return `${new Random(adapter.name, ...used, JSON.stringify(candidatesFor(adapter))).uint32()}.json`;
}

/** This device's tuning, measured once. */
export async function chooseTuning(gpu: Gpu, cache: FileCache): Promise<Tuning> {
  const key = tuningFile(gpu.adapter, gpu.device.features);
  const known = await cache.get(key);
  if (known) return JSON.parse(await known.text());
  const tuning = await measureTuning(gpu, candidatesFor(gpu.adapter));
  // Where the cache cannot be written, measuring again next time is the only cost.
  await cache.put(key, new Blob([JSON.stringify(tuning)])).catch(() => {});
  return tuning;
}
