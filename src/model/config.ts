import { z } from "zod";
import { parseWith } from "./json.ts";

/** Llama 3's RoPE: slow rotations are slowed by `factor`, fast ones kept, the others blended. */
export interface RopeScaling {
  factor: number;
  /** The turns within `context` positions below which a rotation is slow, and above which fast. */
  slow: number;
  fast: number;
  context: number;
}

/** The shape of a Llama or Qwen model. */
export interface ModelConfig {
  vocabulary: number;
  width: number;
  hiddenWidth: number;
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  normEpsilon: number;
  ropeTheta: number;
  ropeScaling?: RopeScaling;
  /** Qwen2: queries, keys and values have a bias. */
  qkvBias?: boolean;
  /** Qwen3: each head's query and key are normalized before RoPE. */
  headNorms?: boolean;
  /** The longest sequence that the engine takes. */
  contextLength: number;
  tiedEmbeddings: boolean;
}

const MAX_CONTEXT = 8192;
const ARCHITECTURES: unknown[] = ["llama", "qwen2", "qwen3"];

const size = z
  .int()
  .positive()
  .max(2 ** 24);
const rope = z.looseObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().positive().optional(),
});

const llama3Rope = z
  .object({
    factor: z.number().positive(),
    low_freq_factor: z.number().positive(),
    high_freq_factor: z.number().positive(),
    original_max_position_embeddings: size,
  })
  .transform((file) => ({
    factor: file.factor,
    slow: file.low_freq_factor,
    fast: file.high_freq_factor,
    context: file.original_max_position_embeddings,
  }));

const configFile = z.looseObject({
  vocab_size: size,
  hidden_size: size.multipleOf(4),
  intermediate_size: size.multipleOf(4),
  num_hidden_layers: size.max(1024),
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  hidden_act: z.literal("silu").default("silu"),
  rms_norm_eps: z.number().positive().default(1e-6),
  rope_theta: z.number().positive().default(10_000),
  rope_scaling: rope.nullish(),
  rope_parameters: rope.nullish(),
  max_position_embeddings: size.default(2048),
  tie_word_embeddings: z.boolean().default(false),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  use_sliding_window: z.boolean().nullish(),
});

/** Reads a `config.json`, and refuses whatever the kernels would compute wrongly. */
export function readConfig(json: Record<string, unknown>): ModelConfig {
  const architecture = json.model_type;
  if (!ARCHITECTURES.includes(architecture)) {
    throw new Error(
      `The architecture "${architecture}" is not supported. These are: ${ARCHITECTURES.join(", ")}.`,
    );
  }
  if (json.quantization_config || json.quantization) {
    throw new Error("This checkpoint is already quantized; use one in bf16, f16 or f32.");
  }
  const unusable = "config.json is not usable";
  const file = parseWith(configFile, json, unusable);
  const ropeSettings = file.rope_parameters ?? file.rope_scaling;
  const ropeType = ropeSettings?.rope_type ?? ropeSettings?.type ?? "default";
  if (ropeType !== "default" && ropeType !== "llama3")
    throw new Error(`RoPE scaling "${ropeType}" is not supported.`);
  if (architecture !== "qwen2" && (file.attention_bias || file.mlp_bias))
    throw new Error(`A ${architecture} model with biases is not supported.`);
  if (file.use_sliding_window) throw new Error("Sliding-window attention is not supported.");
  const heads = file.num_attention_heads;
  const kvHeads = file.num_key_value_heads ?? heads;
  const headSize = file.head_dim ?? (architecture === "qwen3" ? 128 : file.hidden_size / heads);
  if (headSize % 8 !== 0 || heads % kvHeads !== 0) {
    throw new Error(
      `${heads} heads of size ${headSize} on ${kvHeads} key heads are not supported.`,
    );
  }
  return {
    vocabulary: file.vocab_size,
    width: file.hidden_size,
    hiddenWidth: file.intermediate_size,
    layers: file.num_hidden_layers,
    heads,
    kvHeads,
    headSize,
    normEpsilon: file.rms_norm_eps,
    ropeTheta: ropeSettings?.rope_theta ?? file.rope_theta,
    ropeScaling: ropeType === "llama3" ? parseWith(llama3Rope, ropeSettings, unusable) : undefined,
    qkvBias: architecture === "qwen2",
    headNorms: architecture === "qwen3",
    contextLength: Math.min(file.max_position_embeddings, MAX_CONTEXT),
    tiedEmbeddings: file.tie_word_embeddings,
  };
}

const PROJECTIONS = ["qkv", "out", "gateUp", "down"] as const;
export type Projection = (typeof PROJECTIONS)[number];

/** Linear layers that read the same input, fused into one product. */
export interface ProjectionShape {
  inputs: number;
  outputs: number;
  /** `start` is the module's first output in the fused product. */
  modules: { name: string; start: number; outputs: number }[];
}

function fuse(inputs: number, sizes: Record<string, number>): ProjectionShape {
  let total = 0;
  const modules = Object.entries(sizes).map(([name, outputs]) => {
    total += outputs;
    return { name, start: total - outputs, outputs };
  });
  return { inputs, outputs: total, modules };
}

export function projectionShapes(config: ModelConfig): Record<Projection, ProjectionShape> {
  const { width, hiddenWidth, heads, kvHeads, headSize } = config;
  return {
    qkv: fuse(width, {
      "self_attn.q_proj": heads * headSize,
      "self_attn.k_proj": kvHeads * headSize,
      "self_attn.v_proj": kvHeads * headSize,
    }),
    out: fuse(heads * headSize, { "self_attn.o_proj": width }),
    gateUp: fuse(width, { "mlp.gate_proj": hiddenWidth, "mlp.up_proj": hiddenWidth }),
    down: fuse(hiddenWidth, { "mlp.down_proj": width }),
  };
}

export const byProjection = <Value>(
  make: (name: Projection) => Value,
): Record<Projection, Value> => ({
  qkv: make("qkv"),
  out: make("out"),
  gateUp: make("gateUp"),
  down: make("down"),
});
