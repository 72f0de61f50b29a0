/** Some drivers compile a kernel wrongly and say nothing. This finds that out before any run does. */
import { GpuEngine } from "./gpu-engine.ts";
import type { Device } from "./kernels/op.ts";
import { NO_TOKENIZER, randomWeights } from "./random-model.ts";
import { SHAPES } from "./shapes.ts";
import { Weights } from "./weights.ts";

/** A starter model's layers, so that most kernels are compiled only once. */
const CONFIG = { ...SHAPES.starter, layers: 2, vocabulary: 1024, contextLength: 32 };
/** Large enough for every kernel to matter to the result. */
const WEIGHT_RANGE = 0.4;
const PROMPT = [5, 900, 77, 310, 5, 641];
const SEQUENCES = [
  { prompt: PROMPT, completion: [12, 500, 7], weights: [1, 1, 1] },
  { prompt: PROMPT, completion: [12, 1001, 64], weights: [-1, -1, -1] },
];
const OPTIMIZER = { learningRate: 3e-4, maxGradNorm: 1, weightDecay: 0 };

/** What `fingerprint` gives on kernels that agree with PyTorch. */
const KNOWN = [3.978, 4.001, -7.819, -7.666, -6.573, -7.819, -7.525, -7.911, 0];
/** In nats. Weights in f16 stay within a tenth of it. */
const TOLERANCE = 0.05;

/** Over two updates, each gradient's log norm; then the log-probabilities; then the sampler's gap to the trainer. */
async function fingerprint(device: Device): Promise<number[]> {
  const weights = new Weights(randomWeights(CONFIG, WEIGHT_RANGE), "q8");
  const engine = await GpuEngine.load(device, weights, NO_TOKENIZER, { workspaceBytes: 2 ** 24 });
  try {
    const plain = { adapter: "check", temperature: 1 };
    await engine.createAdapter("check", { rank: 16, alpha: 32 }, []);
    const found: number[] = [];
    for (let update = 0; update < 2; update++) {
      await engine.accumulate({ ...plain, sequences: SEQUENCES });
      found.push(Math.log((await engine.step("check", OPTIMIZER)).gradNorm));
    }
    const [drawn] = await engine.sample({
      ...plain,
      prompts: [PROMPT],
      count: 3,
      maxTokens: 3,
      seed: [],
    });
    const sampled = drawn.map(({ tokens }) => ({
      prompt: PROMPT,
      completion: tokens,
      weights: [1, 1, 1],
    }));
    const scored = await engine.accumulate({ ...plain, sequences: [...SEQUENCES, ...sampled] });
    const gaps = drawn.flatMap(({ logprobs }, row) =>
      logprobs.map((value, at) => Math.abs(value - scored[SEQUENCES.length + row][at])),
    );
    return [...found, ...scored.slice(0, SEQUENCES.length).flat(), Math.max(...gaps)];
  } finally {
    engine.dispose();
  }
}

export async function checkKernels(device: Device): Promise<void> {
  const found = await fingerprint(device);
  if (KNOWN.every((value, index) => Math.abs(found[index] - value) < TOLERANCE)) return;
  throw new Error(
    `The GPU (${device.gpu.adapter.name}) gives wrong results on a known test, so nothing is trained on it. Update its driver, or try another browser.`,
  );
}
