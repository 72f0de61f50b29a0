import { openCheckpoint } from "../../src/model/checkpoint.ts";
import { projectionShapes } from "../../src/model/config.ts";
import type { Precision } from "../../src/model/engine.ts";
import { GpuEngine } from "../../src/model/gpu-engine.ts";
import { NO_TOKENIZER } from "../../src/model/random-model.ts";
import { type Tensor, writeSafetensors } from "../../src/model/safetensors.ts";
import { ChatTokenizer } from "../../src/model/tokenizer.ts";
import { chooseTuning } from "../../src/model/tuner.ts";
import { Weights } from "../../src/model/weights.ts";
import { browserPlatform } from "../../src/ui/platform/platform.ts";
import { type Contender, LORA, modelFiles, OPTIMIZER, startingWeights } from "./contender.ts";

/** It generates from the base model, as the peers do, which have no LoRA. */
export async function open(precision: Precision): Promise<Contender> {
  const gpu = await browserPlatform.openGpu();
  const source = await openCheckpoint(modelFiles);
  const words = await ChatTokenizer.load(modelFiles);
  const tokenizer = { ...NO_TOKENIZER, decode: (tokens: number[]) => words.decode(tokens) };
  const device = { gpu, tuning: await chooseTuning(gpu, browserPlatform.openCache("tuning")) };
  const engine = await GpuEngine.load(device, new Weights(source, precision), tokenizer, {
    workspaceBytes: 2 ** 30,
  });

  const tensors = new Map<string, Tensor>();
  for (let layer = 0; layer < source.config.layers; layer++) {
    for (const { inputs, modules } of Object.values(projectionShapes(source.config))) {
      for (const { name, outputs } of modules) {
        for (const [side, shape] of [
          ["A", [LORA.rank, inputs]],
          ["B", [outputs, LORA.rank]],
        ] as const) {
          const data = startingWeights(layer, name, side, shape[0] * shape[1]);
          tensors.set(`base_model.model.model.layers.${layer}.${name}.lora_${side}.weight`, {
            shape: [...shape],
            data,
          });
        }
      }
    }
  }
  await engine.restore("lora", { ...LORA, weights: writeSafetensors(tensors, {}) });

  return {
    async generate({ prompts, count, newTokens, greedy }) {
      const sampling = { count, maxTokens: newTokens, temperature: greedy ? 0 : 1, seed: [0] };
      const groups = await engine.sample({
        ...sampling,
        adapter: null,
        prompts: prompts.map(({ tokens }) => tokens),
      });
      return groups.flat().map(({ text }) => text);
    },
    async train(groups) {
      const sequences = groups.flatMap(({ prompt, completions, weights }) =>
        completions.map((completion, index) => ({
          prompt,
          completion,
          weights: completion.map(() => weights[index]),
        })),
      );
      await engine.accumulate({ adapter: "lora", sequences, temperature: 1 });
      const { gradNorm } = await engine.step("lora", OPTIMIZER);
      // The step returns before its update has run.
      await gpu.finish();
      return gradNorm;
    },
  };
}
