import { AutoModelForCausalLM, AutoTokenizer, env, Tensor } from "@huggingface/transformers";
import mjs from "onnxruntime-web/ort-wasm-simd-threaded.asyncify.mjs?url";
import wasm from "onnxruntime-web/ort-wasm-simd-threaded.asyncify.wasm?url";
import { type Contender, hasFloat16 } from "./contender.ts";

/** All samples are one batch, with 4-bit weights and the cache kept on the GPU. */
export async function open(): Promise<Contender> {
  Object.assign(env, {
    allowLocalModels: true,
    allowRemoteModels: false,
    localModelPath: "/",
    useBrowserCache: false,
  });
  Object.assign(env.backends.onnx.wasm ?? {}, { wasmPaths: { mjs, wasm } });
  const tokenizer = await AutoTokenizer.from_pretrained("smollm2");
  const model = await AutoModelForCausalLM.from_pretrained("smollm2", {
    device: "webgpu",
    dtype: (await hasFloat16()) ? "q4f16" : "q4",
  });
  return {
    async generate({ prompts, count, newTokens, greedy }) {
      const rows = prompts.flatMap(({ tokens }) => Array<number[]>(count).fill(tokens));
      const shape = [rows.length, rows[0].length];
      const ids = BigInt64Array.from(rows.flat(), BigInt);
      const output = (await model.generate({
        input_ids: new Tensor("int64", ids, shape),
        attention_mask: new Tensor(
          "int64",
          ids.map(() => 1n),
          shape,
        ),
        max_new_tokens: newTokens,
        min_new_tokens: newTokens,
        // Its default of the top 50 is faster for it than the whole vocabulary.
        do_sample: !greedy,
      } as Parameters<typeof model.generate>[0])) as Tensor;
      return tokenizer.batch_decode(output.slice(null, [shape[1], shape[1] + newTokens]));
    },
  };
}
