import { Random } from "../rl/random.ts";
import type { TensorSource } from "./checkpoint.ts";
import type { ModelConfig } from "./config.ts";
import type { Tokenizer } from "./gpu-engine.ts";

/** A prime, so that no two rows of a matrix repeat each other. */
const POOL = 1_000_003;

/** By default, weights so small that the next token is close to uniform: no two samples share a history. */
export function randomWeights(config: ModelConfig, range = 0.05): TensorSource {
  const random = new Random("weights");
  const pool = new Float32Array(POOL).map(() => range * (random.float() - 0.5));
  return {
    config,
    async read(_name, [rows, columns], _first, count = rows) {
      if (!columns) return new Float32Array(rows).fill(1);
      const data = new Float32Array(count * columns);
      for (let at = 0; at < data.length;) {
        const piece = pool
          .subarray(at ? 0 : random.integer(0, POOL - 1))
          .subarray(0, data.length - at);
        data.set(piece, at);
        at += piece.length;
      }
      return data;
    },
  };
}

function noText(): never {
  throw new Error("A model with random weights has no tokenizer.");
}

/** It has no end token, so every completion runs to its limit. */
export const NO_TOKENIZER: Tokenizer = {
  endTokens: [],
  encodeText: noText,
  encodeChat: noText,
  encodeReply: noText,
  encodeFollowUp: noText,
  decode: (tokens) => tokens.join(" "),
};
