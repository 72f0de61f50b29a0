import { readFileSync } from "node:fs";
import { afterAll, expect, test, vi } from "vitest";
import { nodePlatform, openDawn } from "../src/cli/dawn.ts";
import { Arena } from "../src/gpu/arena.ts";
import { Gpu } from "../src/gpu/gpu.ts";
import { defaultTuning, HARDWARE, SOFTWARE } from "../src/gpu/tuning.ts";
import { uploadMatrix } from "../src/model/base-model.ts";
import { EngineHost } from "../src/model/engine-host.ts";
import { matmul } from "../src/model/kernels/products.ts";
import { PackedMatrix } from "../src/model/quantize.ts";
import { checkKernels } from "../src/model/self-check.ts";
import { SHAPES } from "../src/model/shapes.ts";
import { chooseTuning, isSupported, measureTuning } from "../src/model/tuner.ts";
import { resolveSettings } from "../src/run/settings.ts";
import {
  gpu,
  HARDWARE_TUNING,
  largestGap,
  relativeError,
  SOFTWARE_TUNING,
  tinyEngine,
  UNSTAGED_TUNING,
} from "./support/gpu.ts";
import { randomMatrix, range } from "./support/reference.ts";

const featured = await openDawn();
afterAll(() => featured.device.destroy());

const { sequences, shape } = JSON.parse(readFileSync("test/fixtures/tied/expected.json", "utf8"));
const weights = readFileSync("test/fixtures/tied/adapter.safetensors");

function memoryCache() {
  const files = new Map();
  return {
    files,
    get: async (key) => files.get(key),
    put: async (key, body) => void files.set(key, await new Response(body).blob()),
  };
}

/** Samples, then trains: the gradient, and how far the sampler was from the trainer. */
async function exercise(device) {
  const engine = await tinyEngine(device, "tied", { precision: "q8" });
  await engine.restore("lora", { ...shape, weights });
  const { prompt } = sequences[6];
  const [group] = await engine.sample({
    adapter: "lora",
    prompts: [prompt],
    count: 6,
    maxTokens: 20,
    temperature: 1,
    seed: [0],
  });
  const scored = await engine.score({
    adapter: "lora",
    sequences: group.map(({ tokens }) => ({ prompt, completion: tokens })),
    temperature: 1,
  });
  await engine.accumulate({ adapter: "lora", sequences, temperature: 1 });
  const gradient = new Float32Array(
    await device.gpu.read(engine.adapters.get("lora").optimizer.gradients),
  );
  return {
    gradient,
    gap: largestGap(
      scored.flat(),
      group.flatMap(({ logprobs }) => logprobs),
    ),
  };
}

const plain = await exercise({ gpu, tuning: SOFTWARE_TUNING });

// An adapter that lacks a feature never has its variant chosen, so there is nothing to test on it.
const VARIANTS = [
  ["other lanes, and heads together", { lanes: HARDWARE.lanes[1], headsTogether: true }, 1e-5],
  ["subgroups", { subgroups: true }, 1e-5],
  ["weights rounded to f16", { half: true }, 1e-2],
].filter(([, change]) => isSupported(featured, change));

test.each(VARIANTS)(
  "the variant with %s samples and trains as the plain one does",
  async (_, change, tolerance) => {
    const tuning = { ...UNSTAGED_TUNING, ...change };
    const { gradient, gap } = await exercise({ gpu: featured, tuning });
    expect(relativeError(gradient, plain.gradient)).toBeLessThan(tolerance);
    expect(gap).toBeLessThan(1e-4);
  },
);

// Sampling splits its sums and training stages its tiles, and the two must see the same weights.
test.runIf(isSupported(featured, { half: true })).each([false, true])(
  "weights staged in f16 give the product of weights rounded to f16, transposed: %s",
  async (transposed) => {
    const [rows, width] = [67, 76];
    const arena = new Arena(featured);
    const values = (name, count) => Float32Array.from(randomMatrix(name, count, width).flat());
    const packed = new PackedMatrix(width, width, 8);
    packed.set(0, values("weights", width));
    const buffers = {
      batch: arena.upload(Uint32Array.of(rows, 0)),
      input: arena.upload(values("x", 128)),
      matrix: uploadMatrix(arena, packed),
    };
    async function product(tuning) {
      const output = arena.words(rows * width);
      featured.run([matmul({ gpu: featured, tuning }, { ...buffers, output, transposed })(rows)]);
      return new Float32Array(await featured.read(output));
    }
    const staged = await product({ ...HARDWARE_TUNING, half: true });
    expect(relativeError(staged, await product({ ...UNSTAGED_TUNING, half: true }))).toBeLessThan(
      1e-5,
    );
    const rounding = relativeError(staged, await product(UNSTAGED_TUNING));
    expect(rounding).toBeGreaterThan(1e-5);
    expect(rounding).toBeLessThan(1e-3);
    arena.free();
  },
);

test("the tuner takes the faster tile, keeps to the device's features, and frees its buffers", async () => {
  const [{ tile: fitting }] = defaultTuning(SOFTWARE).wide;
  const candidates = {
    ...SOFTWARE,
    features: true,
    narrow: [],
    wide: [{ upToRows: 1, tiles: [fitting, { ...fitting, rows: 2 }] }],
  };
  const liveBefore = gpu.liveBytes;
  // A clock on which a dispatch costs by its pipeline: the first one tried is the slow one.
  const costs = new Map();
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  vi.spyOn(gpu, "run").mockImplementation((dispatches) => {
    for (const { pipeline } of dispatches) {
      if (!costs.has(pipeline)) costs.set(pipeline, costs.size ? 1 : 2);
      now += costs.get(pipeline);
    }
  });
  expect(await measureTuning(gpu, candidates)).toMatchObject({
    wide: [{ tile: { rows: 2 } }],
    half: false,
    subgroups: false,
  });
  expect(await measureTuning(gpu, candidates, -1)).toEqual(defaultTuning(candidates));
  vi.restoreAllMocks();
  expect(gpu.liveBytes).toBe(liveBefore);
});

test("a tuning is measured once, and a resumed run keeps its own on the same device", async () => {
  const cache = memoryCache();
  const measured = await chooseTuning(gpu, cache);
  const run = vi.spyOn(gpu, "run");
  expect(await chooseTuning(gpu, cache)).toEqual(measured);
  expect(run).not.toHaveBeenCalled();
  run.mockRestore();

  const host = new EngineHost({
    ...nodePlatform,
    openCache: () => cache,
    openGpu: async () => gpu,
    report() {},
  });
  const resume = (device, tuning) =>
    host.load({ ...resolveSettings({}), earlier: { device, tuning } });
  const own = { ...measured, threads: 32 };
  expect(await resume(gpu.adapter.name, own)).toEqual(own);
  expect(await resume("another device", own)).toEqual(measured);
  expect(await resume(gpu.adapter.name, { ...own, half: true })).toEqual(measured);
  host.engine.dispose();
});

test.each([
  [448, 64],
  [64, 448],
])(
  "Qwen2.5-0.5B's shape at 4 bits allocates under 1.5 GB for 8 x 8 rollouts of %i + %i tokens",
  async (promptTokens, maxTokens) => {
    const host = new EngineHost({
      openGpu: async () => gpu,
      openCache: () => ({ get: async () => new Blob([JSON.stringify(SOFTWARE_TUNING)]) }),
      report() {},
    });
    const settings = resolveSettings({ weights: "q4" });
    // The self-check comes with the first model, and needs real weights and kernels.
    await host.loadTrial(SHAPES.starter, settings);
    host.closeTrial();
    // Only the buffers matter here. Filling them would take a software adapter many minutes.
    vi.spyOn(PackedMatrix.prototype, "set").mockReturnValue();
    vi.spyOn(gpu, "bind").mockReturnValue({});
    vi.spyOn(gpu, "run").mockReturnValue();
    const liveBefore = gpu.liveBytes;
    gpu.peakBytes = liveBefore;
    await host.loadTrial(SHAPES["Qwen2.5-0.5B"], settings);
    const engine = host.trial;
    await engine.createAdapter("lora", { rank: 16, alpha: 32 }, []);
    const prompts = range(8).map((index) => Array(promptTokens).fill(index));
    await engine.sample({
      adapter: "lora",
      prompts,
      count: 8,
      maxTokens,
      temperature: 1,
      seed: [],
    });
    const rollouts = prompts.flatMap((prompt) =>
      range(8).map((index) => ({
        prompt,
        completion: Array(maxTokens).fill(index),
        weights: Array(maxTokens).fill(1),
      })),
    );
    await engine.accumulate({ adapter: "lora", sequences: rollouts, temperature: 1 });
    const estimate = await engine.estimateBytes({
      rank: 16,
      prompts: 8,
      count: 8,
      promptTokens,
      maxTokens,
    });
    vi.restoreAllMocks();
    engine.dispose();
    expect(estimate).toBeLessThan(1.5e9);
    expect((gpu.peakBytes - liveBefore) / estimate).toBeGreaterThan(0.8);
    expect((gpu.peakBytes - liveBefore) / estimate).toBeLessThan(1.001);
  },
);

test("the self-check passes with every variant on, and rejects any kernel that does nothing", async () => {
  const varied = Object.assign({}, UNSTAGED_TUNING, ...VARIANTS.map(([, change]) => change));
  await checkKernels({ gpu: featured, tuning: varied });
  const device = { gpu, tuning: SOFTWARE_TUNING };
  const run = gpu.run.bind(gpu);
  const spy = vi.spyOn(gpu, "run");
  await checkKernels(device);
  const kernels = new Set(spy.mock.calls.flatMap(([all]) => all.map(({ label }) => label)));
  expect(kernels.size).toBeGreaterThan(15);
  const passed = [];
  for (const kernel of kernels) {
    spy.mockImplementation((all) => run(all.filter(({ label }) => label !== kernel)));
    await checkKernels(device).then(
      () => passed.push(kernel),
      () => {},
    );
  }
  spy.mockRestore();
  expect(passed).toEqual([]);
});

test("no model loads on a device that gets one kernel's arithmetic wrong", async () => {
  const { swiglu, ...others } = gpu.shaders.sources;
  const sources = { ...others, swiglu: swiglu.replace("sigmoid(gate)", "sigmoid(1.2 * gate)") };
  const broken = await Gpu.open(gpu.entryPoint, sources, []);
  const host = new EngineHost({ ...nodePlatform, openGpu: async () => broken, report() {} });
  const earlier = { device: gpu.adapter.name, tuning: SOFTWARE_TUNING };
  await expect(host.load({ ...resolveSettings({}), earlier })).rejects.toThrow(
    /wrong results on a known test/,
  );
  broken.device.destroy();
});
