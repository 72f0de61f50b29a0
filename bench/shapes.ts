// The engine alone, with random weights in real shapes:
//   node --import tsx bench/shapes.ts [products] [decode] [works] [memory] [SHAPE]...
import { nodePlatform, openDawn } from "../src/cli/dawn.ts";
import { Arena } from "../src/gpu/arena.ts";
import { OPTIONAL_FEATURES } from "../src/gpu/gpu.ts";
import { uploadMatrix } from "../src/model/base-model.ts";
import { projectionShapes } from "../src/model/config.ts";
import type { Engine } from "../src/model/engine.ts";
import { EngineHost } from "../src/model/engine-host.ts";
import { matmul } from "../src/model/kernels/products.ts";
import { PackedMatrix } from "../src/model/quantize.ts";
import { SHAPES, type ShapeName } from "../src/model/shapes.ts";
import { chooseTuning, timeDispatch } from "../src/model/tuner.ts";
import { formatBytes, percent } from "../src/run/format.ts";
import { resolveSettings } from "../src/run/settings.ts";
import { SOFTWARE_SCALE, standardWorks, timeWork } from "../src/run/speed.ts";
import { reportKernels } from "./kernel-clock.ts";

const ROWS = [1, 8, 16, 64];
const gpu = await openDawn(["timestamp-query", ...OPTIONAL_FEATURES]);
const device = { gpu, tuning: await chooseTuning(gpu, nodePlatform.openCache("tuning")) };
const host = new EngineHost({ ...nodePlatform, openGpu: async () => gpu, report() {} });

async function load(shape: ShapeName): Promise<Engine> {
  await host.loadTrial(SHAPES[shape], resolveSettings({ weights: "q4" }));
  return host.trial as Engine;
}

/** GFLOP/s of multiply-adds that never leave their registers. */
async function measurePeak(): Promise<number> {
  const [threads, rounds, chains] = [
    gpu.adapter.software ? 2 ** 12 : 2 ** 20,
    1024,
    [0, 1, 2, 3, 4, 5],
  ];
  const code = `
    @group(0) @binding(0) var<storage, read_write> values: array<vec4f>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      let factor = values[id.x].x;
      ${chains.map((chain) => `var sum${chain} = values[id.x] + ${chain};`).join("")}
      for (var round = 0; round < ${rounds / 8}; round++) {
        ${chains
          .map((chain) => `sum${chain} = fma(sum${chain}, vec4f(factor), vec4f(factor));`)
          .join("")
          .repeat(8)}
      }
      values[id.x] = ${chains.map((chain) => `sum${chain}`).join(" + ")};
    }`;
  const pipeline = gpu.device.createComputePipeline({
    layout: "auto",
    compute: { module: gpu.device.createShaderModule({ code }) },
  });
  const buffer = gpu.allocate(16 * threads);
  const bindGroup = gpu.device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer } }],
  });
  const ms = await timeDispatch(
    gpu,
    { label: "peak", pipeline, bindGroup, grid: [threads / 64] },
    200,
  );
  gpu.free(buffer);
  return (threads * rounds * chains.length * 8) / ms / 1e6;
}

async function products(shape: ShapeName) {
  const peak = await measurePeak();
  const table: Record<string, Record<string, string>> = {};
  for (const [name, { inputs, outputs }] of Object.entries(projectionShapes(SHAPES[shape]))) {
    const arena = new Arena(gpu);
    const buffers = {
      matrix: uploadMatrix(arena, new PackedMatrix(outputs, inputs, 4)),
      input: arena.words(512 * inputs),
      output: arena.words(512 * outputs),
    };
    const cells: Record<string, string> = {};
    for (const rows of [...ROWS, 512]) {
      const product = matmul(device, { ...buffers, batch: arena.upload(Uint32Array.of(rows, 0)) });
      const gigaflops =
        (2 * rows * inputs * outputs) / (await timeDispatch(gpu, product(rows), 50)) / 1e6;
      cells[`${rows} rows`] = `${gigaflops.toFixed(0)} (${percent(gigaflops / peak, 0)})`;
    }
    table[`${name} ${inputs} x ${outputs}`] = cells;
    arena.free();
  }
  console.log(`${shape}: GFLOP/s of each product, and its share of the peak of ${peak.toFixed(0)}`);
  console.table(table);
}

/** Times the second readback's eight tokens: the first also waits for the prefill. */
async function decode(shape: ShapeName) {
  const engine = await load(shape);
  await engine.createAdapter("timed", { rank: 16, alpha: 32 }, []);
  const { read } = gpu;
  const readAt: number[] = [];
  gpu.read = (binding) => read.call(gpu, binding).finally(() => readAt.push(performance.now()));
  const table: Record<string, Record<string, number>> = {};
  for (const context of gpu.adapter.software ? [64, 2048] : [64, 512, 2048]) {
    const cells: Record<string, number> = {};
    for (const count of ROWS) {
      const prompts = [Array.from({ length: context }, (_, position) => position % 640)];
      await engine.sample({
        adapter: "timed",
        prompts,
        count,
        maxTokens: 16,
        temperature: 1,
        seed: [],
      });
      const [first, second] = readAt.splice(0);
      cells[`${count} rows`] = Number(((second - first) / 8).toPrecision(3));
    }
    table[`context ${context}`] = cells;
  }
  gpu.read = read;
  console.log(`${shape}: milliseconds for one token of every row, with a LoRA`);
  console.table(table);
}

/** The benchmark's works with a LoRA, and where the GPU's time goes in each. */
async function works(shape: ShapeName) {
  const engine = await load(shape);
  const sizes = standardWorks(gpu.adapter.software ? SOFTWARE_SCALE : 1);
  for (const [name, work] of Object.entries(sizes)) {
    console.log(`${shape}: ${name} takes ${(await timeWork(engine, work)).toFixed(1)} ms`);
    await reportKernels(gpu, 1, () => timeWork(engine, work, 0));
  }
}

/**
 * Groups of 8 rollouts of 512 tokens. A software adapter takes one group; all take the same room.
 */
async function memory(shape: ShapeName) {
  const engine = await load(shape);
  gpu.peakBytes = gpu.liveBytes;
  const work = {
    prompts: gpu.adapter.software ? 1 : 8,
    promptTokens: 448,
    count: 8,
    newTokens: 64,
  };
  for (const kind of ["sample", "train"] as const) await timeWork(engine, { kind, ...work }, 0);
  const estimate = await engine.estimateBytes({ ...work, rank: 16, maxTokens: work.newTokens });
  console.log(
    `${shape}: sampling and training took ${formatBytes(gpu.peakBytes)}; the estimate is ${formatBytes(estimate)}`,
  );
}

const chosen = <Name extends string>(all: Record<Name, unknown>): Name[] => {
  const names = Object.keys(all) as Name[];
  const named = names.filter((name) => process.argv.includes(name));
  return named.length ? named : names;
};
const PARTS = { products, decode, works, memory };
console.log(`4-bit weights on ${gpu.adapter.name}, tuned as ${JSON.stringify(device.tuning)}`);
for (const shape of chosen(SHAPES)) {
  for (const part of chosen(PARTS)) await PARTS[part](shape);
}
process.exit();
