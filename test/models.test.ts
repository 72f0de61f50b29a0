import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openCheckpoint } from "../src/model/checkpoint.ts";
import { readConfig } from "../src/model/config.ts";
import { SafetensorsFile, writeSafetensors } from "../src/model/safetensors.ts";
import { checkAgainstTransformers } from "./support/transformers.ts";

describe("the starter model", () =>
  checkAgainstTransformers("starter", "starter", { q8: 0.15, q4: 1.5 }));

const config = JSON.parse(readFileSync("public/models/optimize/config.json", "utf8"));

test.each([
  [{ model_type: "gpt2" }, /"gpt2" is not supported/],
  [{ rope_parameters: null, rope_scaling: { rope_type: "llama3" } }, /RoPE scaling "llama3"/],
  [{ attention_bias: true }, /biases/],
  [{ hidden_act: "gelu" }, /hidden_act/],
  [{ hidden_size: undefined }, /hidden_size/],
  [{ quantization_config: {} }, /already quantized/],
])("the config %j is refused", (change, message) => {
  expect(() => readConfig({ ...config, ...change })).toThrow(message);
});

test("an unsupported model is refused before its weights are asked for", async () => {
  const asked = [];
  const files = async (name) => asked.push(name) && new Blob(['{"model_type": "mamba"}']);
  await expect(openCheckpoint(files)).rejects.toThrow(/"mamba"/);
  expect(asked).toEqual(["config.json"]);
});

describe("safetensors", () => {
  const whole = writeSafetensors(
    new Map([["w", { shape: [2, 2], data: Float32Array.of(1, 2, 3, 4) }]]),
    {},
  );
  const open = (bytes) => SafetensorsFile.open("the file", new Blob([bytes]));

  test.each([
    ["F16", [0x3c00, 0xc100, 0x0001, 0x7bff], [1, -2.5, 2 ** -24, 65_504]],
    ["BF16", [0x3f80, 0xc020, 0x0000, 0x4780], [1, -2.5, 0, 65_536]],
  ])("reads %s", async (dtype, bits, values) => {
    const header = JSON.stringify({ w: { dtype, shape: [4], data_offsets: [0, 8] } });
    const file = await open(
      new Blob([BigUint64Array.of(BigInt(header.length)), header, Uint16Array.from(bits)]),
    );
    expect([...(await file.read("w", [4])).data]).toEqual(values);
  });

  test("reads back what it writes, a range of rows too", async () => {
    expect([...(await (await open(whole)).read("w", [2, 2], 1, 1)).data]).toEqual([3, 4]);
  });

  test.each([
    ["empty", "", /not a safetensors file/],
    ["a web page", "<!doctype html><title>Not found</title>", /not a safetensors file/],
    ["cut", whole.slice(0, -1), /cut short/],
  ])("refuses a file that is %s", async (_, bytes, message) => {
    await expect(open(bytes)).rejects.toThrow(message);
  });
});
