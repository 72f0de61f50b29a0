import { z } from "zod";
import type { AdapterShape } from "./engine.ts";

export const PEFT_CONFIG = "adapter_config.json";
export const PEFT_WEIGHTS = "adapter_model.safetensors";

export const peftConfig = ({ rank, alpha }: AdapterShape, baseModel: string) => ({
  peft_type: "LORA",
  task_type: "CAUSAL_LM",
  base_model_name_or_path: baseModel,
  r: rank,
  lora_alpha: alpha,
  lora_dropout: 0,
  bias: "none",
  target_modules: ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"],
});

/** Options that change what the same tensors mean must be off. */
const configFile = z.looseObject({
  peft_type: z.literal("LORA"),
  r: z.int().positive().max(256),
  lora_alpha: z.number().positive(),
  use_rslora: z.boolean().nullish(),
  use_dora: z.literal(false).nullish(),
  alpha_pattern: z.strictObject({}).nullish(),
  alora_invocation_tokens: z.null().optional(),
});

export function readPeftConfig(json: unknown): AdapterShape {
  const parsed = configFile.safeParse(json);
  if (!parsed.success)
    throw new Error(
      `${PEFT_CONFIG} is not that of a plain LoRA:\n${z.prettifyError(parsed.error)}`,
    );
  const { r, lora_alpha, use_rslora } = parsed.data;
  return { rank: r, alpha: use_rslora ? lora_alpha * Math.sqrt(r) : lora_alpha };
}
