import { roundUp, slice } from "../gpu/arena.ts";
import { Random } from "../rl/random.ts";
import { type Allocate, allocateActivations } from "./activations.ts";
import type { Adapter } from "./adapter.ts";
import type { BaseModel } from "./base-model.ts";
import { MAX_SEQUENCES, type SampleRequest } from "./engine.ts";
import { forward, head, logitQuads } from "./forward.ts";
import { KeptTokens } from "./kept-tokens.ts";
import { type Device, dispatches, op, ROW_UNIT, rowwise } from "./kernels/op.ts";
import { softmaxSettings } from "./kernels/rows.ts";
import { buildPrefixTrees, NODE_WORDS, type PrefixTree } from "./prefix-tree.ts";
import type { Workspaces } from "./workspaces.ts";

export interface Draws {
  tokens: number[];
  logprobs: number[];
}

type Groups = Pick<SampleRequest, "count" | "maxTokens" | "cache">;
type Size = { sequences: number; slots: number; positions: number; rank: number };

/** Prompts that are decoded together. `tree` has their tokens that are not in the cache yet. */
interface Wave {
  adapter: Adapter | null;
  size: Size;
  space: ReturnType<Sampler["allocate"]> & ReturnType<Sampler["bind"]>;
  tree: PrefixTree;
  firstSlot: number;
  kept?: KeptTokens;
}

/** Tokens decoded between readbacks. */
const WINDOW = 8;
const PREFILL_ROWS = 512;
/** See `Sequence` in shaders/lib/sequences.wgsl. */
const SEQUENCE_WORDS = 6;
/** See `Draw` in shaders/sample.wgsl. */
const DRAW_WORDS = 3;

/** A prompt's last token is the first to be decoded, so prefilling needs no logits. */
const allButLast = (prompt: number[]) => prompt.slice(0, -1);

function sizeOf(prompts: number[][], { count, maxTokens }: Groups, rank: number): Size {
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

/**
 * Batched decoding. Prompts are prefilled as one prefix tree, so a group shares its prompt's keys
 * and values. Tokens are drawn on the GPU, which also merges sequences with equal histories.
 */
export class Sampler {
  private last?: Wave;

  constructor(
    private readonly device: Device,
    private readonly model: BaseModel,
    private readonly workspaces: Workspaces,
    private readonly endTokens: number[],
  ) {}

  /** The draws of each sequence: `count` for the first prompt, then for the next. */
  async run(adapter: Adapter | null, request: SampleRequest): Promise<Draws[]> {
    const continued = request.cache?.continues && this.resume(adapter, request);
    this.forget();
    if (continued) return this.runWave(continued, 0, request);
    const draws: Draws[] = [];
    for (let first = 0; first < request.prompts.length;) {
      const rest = request.prompts.slice(first);
      const [prompts, size] = this.nextWave(rest, request, adapter?.shape.rank ?? 0);
      const space = this.workspaces.acquire(this, size, adapter);
      const [tree] = buildPrefixTrees(prompts.map(allButLast));
      const kept = request.cache && new KeptTokens();
      for (const [index, path] of tree.paths) kept?.addPath(prompts[index], path);
      const wave = { adapter, size, space, tree, firstSlot: 0, kept };
      draws.push(...(await this.runWave(wave, first, { ...request, prompts })));
      first += prompts.length;
    }
    return draws;
  }

  /** Kept keys and values are stale once the adapter has changed. */
  forget(): void {
    this.last = undefined;
  }

  /**
   * As many of the first prompts as can be decoded together within the budget, and one at least.
   */
  nextWave(prompts: number[][], groups: Groups, rank: number): [number[][], Size] {
    const wave = prompts.slice(0, Math.floor(MAX_SEQUENCES / groups.count));
    const sizeWith = (spare: number) =>
      sizeOf(wave, { count: groups.count, maxTokens: groups.maxTokens + spare }, rank);
    while (wave.length > 1 && !this.workspaces.fits(this, sizeWith(0))) wave.pop();
    let spare = groups.cache?.toCome ?? 0;
    while (spare && !this.workspaces.fits(this, sizeWith(spare))) spare >>= 1;
    return [wave, sizeWith(spare)];
  }

  /** The last wave with these prompts' new tokens added, if it is still there and has the room. */
  private resume(adapter: Adapter | null, request: SampleRequest): Wave | undefined {
    const { last } = this;
    if (!last?.kept || last.adapter !== adapter || !request.prompts.length) return undefined;
    const { prompts, count, maxTokens } = request;
    const { size, kept } = last;
    const firstSlot = kept.size;
    const tree = kept.extend(prompts.map(allButLast), count);
    const needed = sizeOf(prompts, request, size.rank);
    const fits =
      needed.sequences <= size.sequences &&
      needed.positions <= size.positions &&
      kept.size + prompts.length * count * maxTokens <= size.slots;
    const isLive = fits && this.workspaces.acquire(this, size, adapter).paths === last.space.paths;
    return isLive ? { ...last, tree, firstSlot } : undefined;
  }

  private async runWave(wave: Wave, firstPrompt: number, request: SampleRequest): Promise<Draws[]> {
    const { gpu } = this.device;
    const { space, tree, firstSlot, kept } = wave;
    const { prompts, count, maxTokens, seed } = request;
    const total = prompts.length * count;
    const { batch, nodes } = space.activations;

    const paths = new Uint32Array(Math.max(...prompts.map(({ length }) => length)) * MAX_SEQUENCES);
    const sequences = new Uint32Array(total * SEQUENCE_WORDS);
    // The slot and the token that each sequence ends with.
    const tips: [number, number][] = [];
    for (const [index, path] of tree.paths) {
      const random = new Random("sample", ...seed, firstPrompt + index);
      const [parent, token] = [path.at(-1) ?? -1, prompts[index][path.length]];
      for (let sequence = index * count; sequence < (index + 1) * count; sequence++) {
        for (const [position, node] of path.entries())
          paths[position * MAX_SEQUENCES + sequence] = node;
        sequences.set(
          [parent + 1, token, path.length, 0, 1, random.uint32()],
          sequence * SEQUENCE_WORDS,
        );
        tips[sequence] = [parent, token];
      }
    }
    gpu.write(space.settings, softmaxSettings(request));
    // Dialogues that have gone alike so far come as separate prompts, and are merged all the same.
    gpu.write(slice(space.settings, 2), Uint32Array.of(total, maxTokens, kept ? total : count));
    gpu.write(space.paths, paths);
    gpu.write(space.sequences, sequences);

    gpu.write(slice(nodes, firstSlot * NODE_WORDS), tree.nodes);
    for (let first = 0; first < tree.size; first += PREFILL_ROWS) {
      const rows = Math.min(PREFILL_ROWS, tree.size - first);
      gpu.write(batch, Uint32Array.of(rows, firstSlot + first));
      gpu.run(dispatches(firstSlot ? space.extend : space.prefill, rows));
    }
    gpu.write(batch, Uint32Array.of(0, firstSlot + tree.size));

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
      const window = await gpu.read(slice(space.draws, 0, DRAW_WORDS * steps * total));
      const [words, logprobs] = [new Uint32Array(window), new Float32Array(window)];
      live = live.filter((sequence) => {
        for (let at = DRAW_WORDS * sequence; at < words.length; at += DRAW_WORDS * total) {
          const [token, logprob, slot] = [words[at], logprobs[at + 1], words[at + 2]];
          if (!Number.isFinite(logprob)) throw new Error("The model's output is not finite.");
          draws[sequence].tokens.push(token);
          draws[sequence].logprobs.push(logprob);
          kept?.add(...tips[sequence], slot);
          tips[sequence] = [slot, token];
          if (this.endTokens.includes(token)) return false;
        }
        return true;
      });
    }
    this.last = wave;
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
      draws: allocate(DRAW_WORDS * WINDOW * sequences),
    };
  }

  bind({ activations, ...buffers }: ReturnType<Sampler["allocate"]>, adapter: Adapter | null) {
    const { device, model, endTokens } = this;
    const { batch, nodes, normed } = activations;
    const pass = { device, model, adapter, activations };
    const sampling = { vocabulary: model.config.vocabulary, window: WINDOW, endTokens };
    return {
      prefill: forward(pass, { prefill: true }),
      extend: forward(pass, { prefill: true, paths: buffers.paths }),
      regroup: op(
        device.gpu,
        "regroup",
        { maxSequences: MAX_SEQUENCES },
        { ...buffers, batch, nodes },
        () => [1],
      ),
      decode: [
        ...forward(pass, { paths: buffers.paths }),
        ...head(pass, "forward", { batch, hidden: normed, logits: buffers.logits }),
      ],
      sample: rowwise(device, "sample", device.tuning.lanes.vocabulary, sampling, {
        ...buffers,
        batch,
      }),
    };
  }
}
