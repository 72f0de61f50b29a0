import { roundUp, slice } from "../gpu/arena.ts";
import { Random } from "../rl/random.ts";
import { type Allocate, allocateActivations } from "./activations.ts";
import type { Adapter } from "./adapter.ts";
import type { BaseModel } from "./base-model.ts";
import { MAX_SEQUENCES, type SampleRequest } from "./engine.ts";
import { forward, head, logitQuads } from "./forward.ts";
import { type Device, dispatches, op, ROW_UNIT, rowwise } from "./kernels/op.ts";
import { softmaxSettings } from "./kernels/rows.ts";
import { buildPrefixTrees } from "./prefix-tree.ts";
import type { Workspaces } from "./workspaces.ts";

export interface Draws {
  tokens: number[];
  logprobs: number[];
}

type Groups = Pick<SampleRequest, "count" | "maxTokens">;
type Size = { sequences: number; slots: number; positions: number; rank: number };

/** Tokens decoded between readbacks. */
const WINDOW = 8;
const PREFILL_ROWS = 512;
/** See `Sequence` in shaders/lib/sequences.wgsl. */
const SEQUENCE_WORDS = 6;

/**
 * Batched decoding. Prompts are prefilled as one prefix tree, so a group shares its prompt's keys
 * and values. Tokens are drawn on the GPU, which also merges sequences with equal histories.
 */
export class Sampler {
  constructor(
    private readonly device: Device,
    private readonly model: BaseModel,
    private readonly workspaces: Workspaces,
    private readonly endTokens: number[],
  ) {}

  /** The draws of each sequence: `count` for the first prompt, then for the next. */
  async run(adapter: Adapter | null, request: SampleRequest): Promise<Draws[]> {
    const draws: Draws[] = [];
    for (let first = 0; first < request.prompts.length; ) {
      const [prompts, size] = this.nextWave(
        request.prompts.slice(first),
        request,
        adapter?.shape.rank ?? 0,
      );
      draws.push(...(await this.runWave(adapter, size, first, { ...request, prompts })));
      first += prompts.length;
    }
    return draws;
  }

  /**
   * As many of the first prompts as can be decoded together within the budget, and one at least.
   */
  nextWave(prompts: number[][], groups: Groups, rank: number): [number[][], Size] {
    const wave = prompts.slice(0, Math.floor(MAX_SEQUENCES / groups.count));
    while (wave.length > 1 && !this.workspaces.fits(this, this.sizeOf(wave, groups, rank)))
      wave.pop();
    return [wave, this.sizeOf(wave, groups, rank)];
  }

  private sizeOf(prompts: number[][], { count, maxTokens }: Groups, rank: number): Size {
    const lengths = prompts.map(({ length }) => length);
    const sequences = prompts.length * count;
    return {
      sequences: roundUp(sequences, ROW_UNIT),
      slots: roundUp(
        lengths.reduce((sum, length) => sum + length, sequences * maxTokens),
        512,
      ),
      positions: roundUp(Math.max(...lengths) + maxTokens, 256),
      rank,
    };
  }

  private async runWave(
    adapter: Adapter | null,
    size: Size,
    firstPrompt: number,
    request: SampleRequest,
  ): Promise<Draws[]> {
    const { gpu } = this.device;
    const { prompts, count, maxTokens, seed } = request;
    const total = prompts.length * count;
    const space = this.workspaces.acquire(this, size, adapter);
    const { batch, nodes } = space.activations;

    // A prompt's last token is the first to be decoded, so prefilling needs no logits.
    const [tree] = buildPrefixTrees(prompts.map((prompt) => prompt.slice(0, -1)));
    gpu.write(nodes, tree.nodes);
    for (let first = 0; first < tree.size; first += PREFILL_ROWS) {
      const rows = Math.min(PREFILL_ROWS, tree.size - first);
      gpu.write(batch, Uint32Array.of(rows, first));
      gpu.run(dispatches(space.prefill, rows));
    }

    const paths = new Uint32Array(Math.max(...prompts.map(({ length }) => length)) * MAX_SEQUENCES);
    const sequences = new Uint32Array(total * SEQUENCE_WORDS);
    for (const [index, path] of tree.paths) {
      const random = new Random("sample", ...seed, firstPrompt + index);
      for (let sequence = index * count; sequence < (index + 1) * count; sequence++) {
        for (const [position, node] of path.entries())
          paths[position * MAX_SEQUENCES + sequence] = node;
        sequences.set(
          [0, prompts[index][path.length], path.length, 0, 1, random.uint32()],
          sequence * SEQUENCE_WORDS,
        );
      }
    }
    gpu.write(space.settings, softmaxSettings(request));
    gpu.write(slice(space.settings, 2), Uint32Array.of(total, maxTokens, count));
    gpu.write(space.paths, paths);
    gpu.write(space.sequences, sequences);
    gpu.write(batch, Uint32Array.of(0, tree.size));

    const draws: Draws[] = Array.from({ length: total }, () => ({ tokens: [], logprobs: [] }));
    let live = draws.map((_, sequence) => sequence);
    for (let drawn = 0; drawn < maxTokens && live.length; drawn += WINDOW) {
      const steps = Math.min(WINDOW, maxTokens - drawn);
      const step = [
        space.regroup(1),
        ...dispatches(space.decode, live.length),
        space.sample(total),
      ];
      for (let repeat = 0; repeat < steps; repeat++) gpu.run(step);
      const window = await gpu.read(slice(space.draws, 0, 2 * steps * total));
      const [tokens, logprobs] = [new Uint32Array(window), new Float32Array(window)];
      live = live.filter((sequence) => {
        for (let at = 2 * sequence; at < tokens.length; at += 2 * total) {
          if (!Number.isFinite(logprobs[at + 1]))
            throw new Error("The model's output is not finite.");
          draws[sequence].tokens.push(tokens[at]);
          draws[sequence].logprobs.push(logprobs[at + 1]);
          if (this.endTokens.includes(tokens[at])) return false;
        }
        return true;
      });
    }
    return draws;
  }

  allocate(allocate: Allocate, { sequences, slots, positions, rank }: Size) {
    const { config } = this.model;
    return {
      activations: allocateActivations(allocate, config, {
        rows: PREFILL_ROWS,
        slots,
        rank,
        keep: "cache",
      }),
      settings: allocate(5),
      sequences: allocate(MAX_SEQUENCES * SEQUENCE_WORDS),
      paths: allocate(positions * MAX_SEQUENCES),
      logits: allocate(sequences * 4 * logitQuads(config.vocabulary)),
      draws: allocate(2 * WINDOW * sequences),
    };
  }

  bind({ activations, ...buffers }: ReturnType<Sampler["allocate"]>, adapter: Adapter | null) {
    const { device, model, endTokens } = this;
    const { batch, nodes, normed } = activations;
    const pass = { device, model, adapter, activations };
    const sampling = { vocabulary: model.config.vocabulary, window: WINDOW, endTokens };
    return {
      prefill: forward(pass, { kind: "prefill" }),
      regroup: op(
        device.gpu,
        "regroup",
        { maxSequences: MAX_SEQUENCES },
        { ...buffers, batch, nodes },
        () => [1],
      ),
      decode: [
        ...forward(pass, { kind: "decode", paths: buffers.paths, maxSequences: MAX_SEQUENCES }),
        ...head(pass, "forward", { batch, hidden: normed, logits: buffers.logits }),
      ],
      sample: rowwise(device, "sample", device.tuning.lanes.vocabulary, sampling, buffers),
    };
  }
}
