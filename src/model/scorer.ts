import { ALIGNMENT, ceilDivide, roundUp, slice } from "../gpu/arena.ts";
import { sum } from "../rl/statistics.ts";
import { type Allocate, allocateActivations, type Keep } from "./activations.ts";
import type { Adapter } from "./adapter.ts";
import { allocateGradients, backward } from "./backward.ts";
import type { BaseModel } from "./base-model.ts";
import type { Distribution } from "./engine.ts";
import { forward, head, logitQuads } from "./forward.ts";
import { type Device, dispatches, ROW_UNIT } from "./kernels/op.ts";
import { crossEntropy, gather, softmaxSettings } from "./kernels/rows.ts";
import { buildPrefixTrees, type PrefixTree } from "./prefix-tree.ts";
import { spell } from "./sequence.ts";
import { collectTargets, type Scored } from "./targets.ts";
import type { Workspaces } from "./workspaces.ts";

type Size = { rows: number; targets: number; rank: number };

/** Sequences cut into micro-batches for one scorer. */
export interface Plan {
  scorer: Scorer;
  sequences: Scored[];
  trees: PrefixTree[];
  size: Size;
  /** Whether it keeps to the memory budget. */
  fits: boolean;
  /** In passes of a token through the model. */
  cost: number;
}

const MAX_ROWS = 4096;
/** The head is applied to as many rows at a time as give this many logits. */
const CHUNK_LOGITS = 2 ** 23;

/**
 * Log-probabilities of given tokens and, when `training`, their gradient. Sequences are merged into
 * prefix trees, so a shared prompt or a repeated completion goes forward and backward once.
 */
export class Scorer {
  private readonly chunkRows: number;
  private readonly training: boolean;

  constructor(
    private readonly device: Device,
    private readonly model: BaseModel,
    private readonly workspaces: Workspaces,
    private readonly keep: Exclude<Keep, "cache">,
  ) {
    this.training = keep !== "nothing";
    const units = Math.floor(CHUNK_LOGITS / model.config.vocabulary / ROW_UNIT);
    this.chunkRows = ROW_UNIT * Math.min(Math.max(units, 1), 16);
  }

  plan(rank: number, sequences: Scored[]): Plan {
    const sizeOf = (rows: number): Size => ({ rows, targets: MAX_ROWS, rank });
    let capacity = MAX_ROWS;
    while (capacity > ROW_UNIT && !this.workspaces.fits(this, sizeOf(capacity)))
      capacity -= ROW_UNIT;
    const inputs = sequences.map((sequence) => spell(sequence).tokens.slice(0, -1));
    const trees = buildPrefixTrees(inputs, capacity);
    const sizes = trees.map(({ size }) => size);
    const longest = Math.max(0, ...sizes);
    // Growing in large steps spares reallocations, as far as the budget allows.
    const size = sizeOf(
      Math.max(roundUp(longest, ROW_UNIT), Math.min(roundUp(longest, 512), capacity)),
    );
    const passes = { nothing: 1, all: 2, inputs: 3 }[this.keep];
    const fits = this.workspaces.fits(this, size);
    return { scorer: this, sequences, trees, size, fits, cost: passes * sum(sizes) };
  }

  async run(adapter: Adapter | null, plan: Plan, distribution: Distribution): Promise<number[][]> {
    const logprobs: number[][] = [];
    for (const tree of plan.trees) {
      const targets = collectTargets(tree, plan.sequences);
      const size = { ...plan.size, targets: roundUp(targets.count, MAX_ROWS) };
      const values = await this.runTree(adapter, size, tree, targets, distribution);
      for (const [sequence, own] of targets.targetsOf)
        logprobs[sequence] = own.map(({ index }) => values[index]);
    }
    return logprobs;
  }

  private async runTree(
    adapter: Adapter | null,
    size: Size,
    tree: PrefixTree,
    { headNodes, headRowOf, starts, packed, count }: ReturnType<typeof collectTargets>,
    distribution: Distribution,
  ): Promise<Float32Array> {
    const { gpu } = this.device;
    const space = this.workspaces.acquire(this, size, adapter);
    gpu.write(space.activations.batch, Uint32Array.of(tree.size, 0));
    gpu.write(space.activations.nodes, tree.nodes);
    gpu.write(space.settings, softmaxSettings(distribution));
    gpu.write(space.headNodes, Int32Array.from(headNodes));
    gpu.write(space.headRowOf, headRowOf);
    gpu.write(space.starts, Uint32Array.from(starts));
    gpu.write(space.targets, packed);
    const work = dispatches(space.forward, tree.size);
    for (let first = 0, chunk = 0; first < headNodes.length; first += this.chunkRows, chunk++) {
      const rows = Math.min(this.chunkRows, headNodes.length - first);
      gpu.write(slice(space.chunkBatches, chunk * ALIGNMENT), Uint32Array.of(rows, first));
      work.push(...dispatches(space.chunks[chunk], rows));
    }
    gpu.run([...work, ...dispatches(space.backward, tree.size)]);
    return new Float32Array(await gpu.read(slice(space.logProbabilities, 0, count)));
  }

  allocate(allocate: Allocate, { rows, targets, rank }: Size) {
    const { config } = this.model;
    const extent = { rows, slots: rows, rank, keep: this.keep };
    const chunkCount = ceilDivide(rows, this.chunkRows);
    const chunkRows = Math.min(rows, this.chunkRows);
    return {
      chunkCount,
      activations: allocateActivations(allocate, config, extent),
      gradients: this.training ? allocateGradients(allocate, config, extent) : undefined,
      settings: allocate(2),
      headNodes: allocate(rows),
      headRowOf: allocate(rows),
      starts: allocate(rows + 1),
      targets: allocate(2 * targets),
      logProbabilities: allocate(targets),
      chunkBatches: allocate(chunkCount * ALIGNMENT),
      hidden: allocate(chunkRows * config.width),
      logits: allocate(chunkRows * 4 * logitQuads(config.vocabulary)),
    };
  }

  bind(buffers: ReturnType<Scorer["allocate"]>, adapter: Adapter | null) {
    const { device, model, training, chunkRows } = this;
    const { width, vocabulary } = model.config;
    const { activations, gradients, hidden, logits } = buffers;
    const pass = { device, model, adapter, activations };
    // Until the backward pass starts, the stream's gradient is free to collect the head's rows.
    const chunks = Array.from({ length: buffers.chunkCount }, (_, chunk) => {
      const batch = slice(buffers.chunkBatches, chunk * ALIGNMENT, 4);
      const sources = slice(buffers.headNodes, chunk * chunkRows);
      const collected = gradients && slice(gradients.stream, chunk * chunkRows * width);
      const { settings, starts, targets, logProbabilities } = buffers;
      return [
        gather(device, width, { batch, sources, input: activations.normed, output: hidden }),
        ...head(pass, "forward", { batch, hidden, logits }),
        crossEntropy(
          device,
          vocabulary,
          { batch, settings, starts, targets, logits, logProbabilities },
          training,
        ),
        ...(collected ? head(pass, "backward", { batch, hidden: collected, logits }) : []),
      ];
    });
    const { batch } = activations;
    return {
      forward: forward(pass),
      chunks,
      backward:
        gradients && adapter
          ? [
              gather(device, width, {
                batch,
                sources: buffers.headRowOf,
                input: gradients.stream,
                output: gradients.normed,
              }),
              ...backward(pass, adapter, gradients),
            ]
          : [],
    };
  }
}
