import { Wllama } from "@wllama/wllama/esm/index.js";
import wasm from "@wllama/wllama/esm/wasm/wllama.wasm?url";
import { requireFile } from "../../src/model/checkpoint.ts";
import { type Contender, modelFiles } from "./contender.ts";

/** A slot for every sample, with each prompt shared by its group. */
export async function open(slots: number, contextTokens: number): Promise<Contender> {
  const log: string[] = [];
  const note = (...words: unknown[]) => void log.push(words.join(" "));
  const wllama = new Wllama(
    { default: wasm },
    { logger: { debug: note, log: note, warn: note, error: note } },
  );
  await wllama.loadModel([await requireFile(modelFiles, "model.gguf")], {
    n_parallel: slots,
    n_ctx: contextTokens,
    kv_unified: true,
    log_level: 1,
  });
  // Without a usable adapter it falls back to the CPU in silence, which is no WebGPU figure.
  if (!log.some((line) => /WebGPU.* model buffer size/i.test(line))) {
    throw new Error(
      `it did not load the model onto WebGPU. ${log.filter((line) => /webgpu/i.test(line)).join(" ")}`,
    );
  }
  return {
    async generate({ prompts, count, newTokens, greedy }) {
      const answers = prompts.map(({ text }) =>
        wllama.createCompletion({
          prompt: text,
          n: count,
          max_tokens: newTokens,
          temperature: greedy ? 0 : 1,
          ignore_eos: true,
        }),
      );
      return (await Promise.all(answers)).flatMap(({ choices }) => choices.map(({ text }) => text));
    },
  };
}
