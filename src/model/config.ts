import { z } from "zod";

/** The shape of a Llama-architecture model. */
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
  /** The longest sequence that the engine takes. */
  contextLength: number;
  tiedEmbeddings: boolean;
}

const MAX_CONTEXT = 8192;

const size = z.int().positive();
const rope = z.looseObject({
  rope_type: z.string().optional(),
  type: z.string().optional(),
  rope_theta: z.number().positive().optional(),
});

const configFile = z.looseObject({
  vocab_size: size,
  hidden_size: size.multipleOf(4),
  intermediate_size: size.multipleOf(4),
  num_hidden_layers: size,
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
});

/** Reads a `config.json`, and refuses whatever the kernels would compute wrongly. */
export function readConfig(json: Record<string, unknown>): ModelConfig {
  if (json.model_type !== "llama") {
    throw new Error(`The architecture "${json.model_type}" is not supported; only "llama" is.`);
  }
  if (json.quantization_config) {
    throw new Error("This checkpoint is already quantized; use one in bf16, f16 or f32.");
  }
  const parsed = configFile.safeParse(json);
  if (!parsed.success)
    throw new Error(`config.json is not usable:\n${z.prettifyError(parsed.error)}`);
  const file = parsed.data;
  const ropeSettings = file.rope_parameters ?? file.rope_scaling;
  const ropeType = ropeSettings?.rope_type ?? ropeSettings?.type ?? "default";
  if (ropeType !== "default") throw new Error(`RoPE scaling "${ropeType}" is not supported.`);
  if (file.attention_bias || file.mlp_bias)
    throw new Error("Layers with biases are not supported.");
  const heads = file.num_attention_heads;
  const kvHeads = file.num_key_value_heads ?? heads;
  const headSize = file.head_dim ?? file.hidden_size / heads;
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
    contextLength: Math.min(file.max_position_embeddings, MAX_CONTEXT),
    tiedEmbeddings: file.tie_word_embeddings,
  };
}

export const PROJECTIONS = ["qkv", "out", "gateUp", "down"] as const;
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
