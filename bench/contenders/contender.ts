import type { ModelFiles } from "../../src/model/checkpoint.ts";
import { Random } from "../../src/rl/random.ts";

/** The same tokens, for contenders that take ids and for those that take text. */
export interface Prompt {
  text: string;
  tokens: number[];
}

export interface Generation {
  prompts: Prompt[];
  count: number;
  /** Exactly this many: end tokens are ignored. */
  newTokens: number;
  /** Otherwise temperature 1, over the whole vocabulary. */
  greedy: boolean;
}

export interface TrainingGroup {
  prompt: number[];
  /** All of one length. */
  completions: number[][];
  /** For each completion, the weight of each of its tokens. */
  weights: number[];
}

/** A library with SmolLM2-135M loaded. */
export interface Contender {
  /** The text of every completion. */
  generate?(request: Generation): Promise<string[]>;
  /** Forward, backward, clipping and an AdamW step of a LoRA. Returns the gradient's norm. */
  train?(groups: TrainingGroup[]): Promise<number>;
}

export const LORA = { rank: 16, alpha: 32 };
export const OPTIMIZER = { learningRate: 1e-5, maxGradNorm: 1, weightDecay: 0 };

/** Trainers start from the same LoRA, so that their gradients can be compared. */
export function startingWeights(
  layer: number,
  module: string,
  side: "A" | "B",
  size: number,
): Float32Array<ArrayBuffer> {
  const random = new Random(layer, module, side);
  return new Float32Array(size).map(() => 0.02 * (random.float() - 0.5));
}

/** What tools/peer_models.py wrote, as the benchmark's server offers it. */
export const modelFiles: ModelFiles = async (name) => {
  const response = await fetch(`/smollm2/${name}`);
  return response.ok ? response.blob() : undefined;
};

export async function hasFloat16(): Promise<boolean> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  return adapter?.features.has("shader-f16") ?? false;
}
