import { Wllama } from "@wllama/wllama/esm/index.js";
import wasm from "@wllama/wllama/esm/wasm/wllama.wasm?url";
import { requireFile } from "../../src/model/checkpoint.ts";
import { type Contender, hasFloat16, modelFiles } from "./contender.ts";

/** A request and a slot for every sample: its option `n` returns only one of the completions. */
export async function open(slots: number, contextTokens: number): Promise<Contender> {
  if (!(await hasFloat16()))
    throw new Error("its WebGPU back end needs shader-f16, which this adapter lacks.");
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
  if (log.some((line) => /layer +0 assigned to device CPU/.test(line)))
    throw new Error("it fell back to the CPU.");
  return {
    async generate({ prompts, count, newTokens, greedy }) {
      const texts = prompts.flatMap(({ text }) => Array<string>(count).fill(text));
      const answers = texts.map((text) =>
        wllama.createCompletion({
          prompt: text,
          max_tokens: newTokens,
          temperature: greedy ? 0 : 1,
          ignore_eos: true,
        }),
      );
      return (await Promise.all(answers)).flatMap(({ choices }) => choices.map(({ text }) => text));
    },
  };
}
