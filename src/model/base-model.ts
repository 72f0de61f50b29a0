import { type Arena, ceilDivide, roundUp } from "../gpu/arena.ts";
import type { Binding } from "../gpu/gpu.ts";
import type { TensorSource } from "./checkpoint.ts";
import { type ModelConfig, PROJECTIONS, type Projection, projectionShapes } from "./config.ts";
import type { Precision } from "./engine.ts";
import type { Matrix } from "./kernels/products.ts";
import { type Bits, PackedMatrix } from "./quantize.ts";

export interface Layer {
  attentionGain: Binding;
  mlpGain: Binding;
  matrices: Record<Projection, Matrix>;
}

/** Some rows of a table [vocabulary, width], which as a whole may not fit one binding. */
export interface Shard {
  firstToken: number;
  matrix: Matrix;
}

/** The frozen weights, on the GPU. */
export interface BaseModel {
  config: ModelConfig;
  parameters: number;
  embedding: Shard[];
  head: Shard[];
  layers: Layer[];
  finalGain: Binding;
  rotations: Binding;
}

const BITS: Record<Precision, Bits> = { f32: 32, q8: 8, q4: 4 };
/** A shard this large fits a default binding even in f32. */
const SHARD_WEIGHTS = 2 ** 25;

export function uploadMatrix(arena: Arena, packed: PackedMatrix): Matrix {
  const { outputQuads, inputQuads, bits } = packed;
  const ranges = bits === 32 ? undefined : arena.upload(packed.ranges);
  return { outputQuads, inputQuads, bits, blocks: arena.upload(packed.blocks), ranges };
}

/** [position, cosines then sines], with the angles rounded to f32 as transformers rounds them. */
export function rotationTable(positions: number, headSize: number, theta: number): Float32Array {
  const table = new Float32Array(positions * headSize);
  for (let pair = 0; pair < headSize / 2; pair++) {
    const frequency = Math.fround(1 / Math.fround(theta ** ((2 * pair) / headSize)));
    for (let position = 0; position < positions; position++) {
      const angle = Math.fround(position * frequency);
      table[position * headSize + pair] = Math.cos(angle);
      table[position * headSize + headSize / 2 + pair] = Math.sin(angle);
    }
  }
  return table;
}

/** Reads, quantizes and uploads one tensor at a time. */
export async function loadBaseModel(
  arena: Arena,
  source: TensorSource,
  precision: Precision,
  { onProgress = (_share: number) => {}, shardWeights = SHARD_WEIGHTS } = {},
): Promise<BaseModel> {
  const { config } = source;
  const { vocabulary, width } = config;
  const shapes = projectionShapes(config);
  let parameters = 0;
  const read: TensorSource["read"] = async (...range) => {
    const data = await source.read(...range);
    parameters += data.length;
    return data;
  };
  const gain = async (name: string) => arena.upload(await read(`${name}.weight`, [width]));

  async function table(name: string): Promise<Shard[]> {
    const shardCount = ceilDivide(vocabulary * width, shardWeights);
    const rows = roundUp(vocabulary / shardCount, 4);
    const shards: Shard[] = [];
    for (let firstToken = 0; firstToken < vocabulary; firstToken += rows) {
      const count = Math.min(rows, vocabulary - firstToken);
      const packed = new PackedMatrix(count, width, BITS[precision]);
      packed.set(0, await read(`${name}.weight`, [vocabulary, width], firstToken, count));
      shards.push({ firstToken, matrix: uploadMatrix(arena, packed) });
    }
    return shards;
  }

  const embedding = await table("model.embed_tokens");
  const layers: Layer[] = [];
  for (let layer = 0; layer < config.layers; layer++) {
    onProgress((layer + 1) / (config.layers + 1));
    const prefix = `model.layers.${layer}`;
    const matrices = {} as Layer["matrices"];
    for (const projection of PROJECTIONS) {
      const { inputs, outputs, modules } = shapes[projection];
      const packed = new PackedMatrix(outputs, inputs, BITS[precision]);
      for (const module of modules) {
        packed.set(
          module.start,
          await read(`${prefix}.${module.name}.weight`, [module.outputs, inputs]),
        );
      }
      matrices[projection] = uploadMatrix(arena, packed);
    }
    layers.push({
      attentionGain: await gain(`${prefix}.input_layernorm`),
      mlpGain: await gain(`${prefix}.post_attention_layernorm`),
      matrices,
    });
  }
  const head = config.tiedEmbeddings ? embedding : await table("lm_head");
  const finalGain = await gain("model.norm");
  const rotations = arena.upload(
    rotationTable(config.contextLength, config.headSize, config.ropeTheta),
  );
  return { config, parameters, embedding, head, layers, finalGain, rotations };
}
