import type { SeedPath } from "../rl/random.ts";

export type Precision = "f32" | "q8" | "q4";

/** The most sequences that are decoded at once, and so the largest group. */
export const MAX_SEQUENCES = 256;

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

/** How logits become probabilities. Training must use what sampling used. */
export interface Distribution {
  /** Zero is greedy. */
  temperature: number;
  /**
   * Masks tokens less likely than this share of the likeliest, before the temperature is applied.
   */
  minP?: number;
}

export interface SampleRequest extends Distribution {
  /** `null` is the base model. */
  adapter: string | null;
  prompts: number[][];
  /** Completions for each prompt. */
  count: number;
  maxTokens: number;
  seed: SeedPath;
  /**
   * For a dialogue's turns. Keys and values are kept, with room for `toCome` more tokens in each
   * sequence as far as memory allows. A request that `continues` the last one computes only what is new.
   */
  cache?: { toCome: number; continues: boolean };
}

export interface Completion {
  /** As sampled, with the end token if there was one. */
  tokens: number[];
  /** Under the distribution that was sampled. */
  logprobs: number[];
  /** Without the end token. */
  text: string;
  /** False when it was cut off at the token limit. */
  finished: boolean;
}

export interface Sequence {
  prompt: number[];
  completion: number[];
  /** What others said before the completion's token `at`. It is read, but not scored or trained on. */
  heard?: { at: number; tokens: number[] }[];
}

export interface WeightedSequence extends Sequence {
  /** One for each completion token. */
  weights: number[];
}

export interface ScoreRequest<Item extends Sequence = Sequence> extends Distribution {
  adapter: string | null;
  sequences: Item[];
}

export interface GradientRequest extends ScoreRequest<WeightedSequence> {
  adapter: string;
}

export interface OptimizerSettings {
  learningRate: number;
  maxGradNorm: number;
  weightDecay: number;
}

export interface OptimizerResult {
  /** Before clipping. NaN when the gradient was not finite. */
  gradNorm: number;
  /** False when the gradient was zero or not finite, which leaves the adapter as it was. */
  applied: boolean;
}

export interface AdapterShape {
  rank: number;
  alpha: number;
}

/** Safetensors files, with PEFT's tensor names. */
export interface AdapterSnapshot extends AdapterShape {
  weights: Uint8Array;
  /** AdamW's moments and step count. Without it the optimizer starts afresh. */
  optimizer?: Uint8Array;
}

export interface EngineInfo {
  parameters: number;
  precision: Precision;
  /** The most tokens in a prompt and its completion. */
  contextLength: number;
  /** Identifies the checkpoint's tensors, before quantization. */
  weightsHash: string;
  device: { name: string; software: boolean };
}

/** The largest batch that will be sampled and trained on, by adapters of this rank. */
export interface Workload extends Pick<SampleRequest, "count" | "maxTokens"> {
  rank: number;
  /** One, unless given. */
  adapters?: number;
  prompts: number;
  promptTokens: number;
}

/** Named LoRA adapters on one frozen base model. It knows no roles, rewards or domains. */
export interface Engine {
  info(): Promise<EngineInfo>;
  /** The GPU memory that the workload takes at most, weights included. */
  estimateBytes(workload: Workload): Promise<number>;
  /** Each chat in the model's template, ready for the assistant's turn. */
  encodeChats(chats: Message[][]): Promise<number[][]>;
  /** Each text as an assistant's turn, with the end token. */
  encodeReplies(texts: string[]): Promise<number[][]>;
  /** Each text as a user's turn, to follow an assistant's end token. */
  encodeFollowUps(texts: string[]): Promise<number[][]>;
  encodeText(text: string): Promise<number[]>;
  /** Each token's own text. */
  decodeEach(sequences: number[][]): Promise<string[][]>;

  /** A new adapter, which at first changes nothing. */
  createAdapter(name: string, shape: AdapterShape, seed: SeedPath): Promise<void>;
  snapshot(name: string): Promise<Required<AdapterSnapshot>>;
  restore(name: string, snapshot: AdapterSnapshot): Promise<void>;

  /** A group of completions for each prompt. */
  sample(request: SampleRequest): Promise<Completion[][]>;
  /** The log-probability of each completion token. */
  score(request: ScoreRequest): Promise<number[][]>;
  /**
   * Adds the gradient of -sum(weight x log-probability), and returns the log-probabilities.
   * A sequence whose weights are all zero costs nothing, and gets an empty list.
   */
  accumulate(request: GradientRequest): Promise<number[][]>;
  /** Clips the accumulated gradient, takes an AdamW step and clears the gradient. */
  step(adapter: string, settings: OptimizerSettings): Promise<OptimizerResult>;
}
