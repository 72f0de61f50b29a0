import { Arena } from "../gpu/arena.ts";
import type { SeedPath } from "../rl/random.ts";
import { Adapter } from "./adapter.ts";
import { type BaseModel, loadBaseModel } from "./base-model.ts";
import {
  type AdapterShape,
  type AdapterSnapshot,
  type Completion,
  type Engine,
  type EngineInfo,
  type GradientRequest,
  MAX_SEQUENCES,
  type Message,
  type OptimizerResult,
  type OptimizerSettings,
  type SampleRequest,
  type ScoreRequest,
  type Sequence,
  type Workload,
} from "./engine.ts";
import type { Device } from "./kernels/op.ts";
import { estimateBytes } from "./memory.ts";
import { Sampler } from "./sampler.ts";
import { type Plan, Scorer } from "./scorer.ts";
import { spell } from "./sequence.ts";
import type { ChatTokenizer } from "./tokenizer.ts";
import { Trainer } from "./trainer.ts";
import type { Weights } from "./weights.ts";
import { Workspaces } from "./workspaces.ts";

export interface LoadOptions {
  /** For activations and key-value caches. Batches are cut to fit it. */
  workspaceBytes: number;
  onProgress?: (share: number) => void;
}

export type Tokenizer = Pick<ChatTokenizer, keyof ChatTokenizer>;

/** The Engine on WebGPU. Calls share buffers, so each must end before the next begins. */
export class GpuEngine implements Engine {
  readonly adapters = new Map<string, Adapter>();
  private readonly workspaces: Workspaces;
  private readonly sampler: Sampler;
  private readonly scorer: Scorer;
  private readonly trainer: Trainer;

  private constructor(
    private readonly device: Device,
    private readonly arena: Arena,
    private readonly model: BaseModel,
    private readonly tokenizer: Tokenizer,
    private readonly summary: EngineInfo,
    workspaceBytes: number,
  ) {
    this.workspaces = new Workspaces(device.gpu, workspaceBytes);
    this.sampler = new Sampler(device, model, this.workspaces, tokenizer.endTokens);
    this.scorer = new Scorer(device, model, this.workspaces, "nothing");
    this.trainer = new Trainer(device, model, this.workspaces);
  }

  static async load(
    device: Device,
    weights: Weights,
    tokenizer: Tokenizer,
    { workspaceBytes, onProgress }: LoadOptions,
  ): Promise<GpuEngine> {
    const arena = new Arena(device.gpu);
    try {
      const model = await loadBaseModel(arena, weights, onProgress);
      const summary = {
        parameters: weights.parameters,
        precision: weights.precision,
        contextLength: model.config.contextLength,
        weightsHash: await weights.hash(),
        device: device.gpu.adapter,
      };
      return new GpuEngine(device, arena, model, tokenizer, summary, workspaceBytes);
    } catch (error) {
      arena.free();
      throw error;
    }
  }

  async info(): Promise<EngineInfo> {
    return this.summary;
  }

  async estimateBytes(workload: Workload): Promise<number> {
    const { precision } = this.summary;
    return estimateBytes(this.device, this.model.config, precision, this.workspaces, workload);
  }

  async encodeChats(chats: Message[][]): Promise<number[][]> {
    return chats.map((chat) => this.tokenizer.encodeChat(chat));
  }

  async encodeReplies(texts: string[]): Promise<number[][]> {
    return texts.map((text) => this.tokenizer.encodeReply(text));
  }

  async encodeFollowUps(texts: string[]): Promise<number[][]> {
    return texts.map((text) => this.tokenizer.encodeFollowUp(text));
  }

  async encodeText(text: string): Promise<number[]> {
    return this.tokenizer.encodeText(text);
  }

  async decodeEach(sequences: number[][]): Promise<string[][]> {
    return sequences.map((tokens) => tokens.map((token) => this.tokenizer.decode([token])));
  }

  createAdapter(name: string, shape: AdapterShape, seed: SeedPath): Promise<void> {
    return this.install(name, shape, (adapter) => adapter.initialize(seed));
  }

  restore(name: string, snapshot: AdapterSnapshot): Promise<void> {
    return this.install(name, snapshot, (adapter) => adapter.restore(snapshot));
  }

  snapshot(name: string): Promise<Required<AdapterSnapshot>> {
    return this.adapter(name).snapshot(this.summary.weightsHash);
  }

  async sample(request: SampleRequest): Promise<Completion[][]> {
    const { prompts, count, maxTokens } = request;
    if (count < 1 || count > MAX_SEQUENCES)
      throw new Error(`A group has 1 to ${MAX_SEQUENCES} completions.`);
    for (const prompt of prompts) this.checkTokens({ prompt, completion: [] }, maxTokens);
    const draws = await this.sampler.run(this.optionalAdapter(request.adapter), request);
    const completions = draws.map(({ tokens, logprobs }) => {
      const finished = this.tokenizer.endTokens.includes(tokens[tokens.length - 1]);
      return {
        tokens,
        logprobs,
        finished,
        text: this.tokenizer.decode(finished ? tokens.slice(0, -1) : tokens),
      };
    });
    return prompts.map((_, index) => completions.slice(index * count, (index + 1) * count));
  }

  score(request: ScoreRequest): Promise<number[][]> {
    return this.scoreWhere(
      (rank, kept) => this.scorer.plan(rank, kept),
      request,
      ({ completion }) => completion.length > 0,
    );
  }

  accumulate(request: GradientRequest): Promise<number[][]> {
    return this.scoreWhere(
      (rank, kept) => this.trainer.plan(rank, kept),
      request,
      ({ weights }) => weights.some((weight) => weight !== 0),
    );
  }

  step(adapter: string, settings: OptimizerSettings): Promise<OptimizerResult> {
    this.sampler.forget();
    return this.adapter(adapter).optimizer.step(settings);
  }

  dispose(): void {
    for (const adapter of this.adapters.values()) adapter.free();
    this.adapters.clear();
    this.workspaces.free();
    this.arena.free();
  }

  private async scoreWhere<Item extends Sequence>(
    planFor: (rank: number, sequences: Item[]) => Plan,
    { adapter, sequences, ...distribution }: ScoreRequest<Item>,
    matters: (sequence: Item) => boolean,
  ): Promise<number[][]> {
    if (!(distribution.temperature > 0)) throw new Error("Scoring needs a temperature above zero.");
    const kept = sequences.filter(matters);
    for (const sequence of kept) this.checkTokens(sequence);
    const lora = this.optionalAdapter(adapter);
    const plan = planFor(lora?.shape.rank ?? 0, kept);
    const logprobs = await plan.scorer.run(lora, plan, distribution);
    let next = 0;
    return sequences.map((sequence) => (matters(sequence) ? logprobs[next++] : []));
  }

  private checkTokens(sequence: Sequence, toCome = 0): void {
    const { contextLength, vocabulary } = this.model.config;
    const { tokens } = spell(sequence);
    const length = tokens.length + toCome;
    if (!sequence.prompt.length) throw new Error("A prompt needs at least one token.");
    if (length > contextLength) {
      throw new Error(`${length} tokens are more than the model's limit of ${contextLength}.`);
    }
    const stranger = tokens.find((token) => !(token >= 0 && token < vocabulary));
    if (stranger !== undefined) throw new Error(`The model has no token ${stranger}.`);
  }

  /** An adapter of the same name is replaced only once the new one is whole. */
  private async install(
    name: string,
    { rank, alpha }: AdapterShape,
    fill: (adapter: Adapter) => Promise<void>,
  ): Promise<void> {
    const adapter = new Adapter(this.device, this.model.config, { rank, alpha });
    try {
      await fill(adapter);
    } catch (error) {
      adapter.free();
      throw error;
    }
    this.adapters.get(name)?.free();
    this.adapters.set(name, adapter);
  }

  private adapter(name: string): Adapter {
    const adapter = this.adapters.get(name);
    if (!adapter) throw new Error(`There is no adapter named "${name}".`);
    return adapter;
  }

  private optionalAdapter(name: string | null): Adapter | null {
    return name === null ? null : this.adapter(name);
  }
}
