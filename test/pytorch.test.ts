import { openAsBlob, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SafetensorsFile } from "../src/model/safetensors.ts";
import {
  DEVICES,
  gpu,
  largestGap,
  relativeError,
  tinyEngine,
  UNSTAGED_TUNING,
} from "./support/gpu.ts";

// Small shards and a small budget put a model through sharding, micro-batches and recomputation.
const [SOFTWARE] = DEVICES;
const HARDWARE = ["unstaged hardware tuning", { gpu, tuning: UNSTAGED_TUNING }];
const CASES = [
  ...DEVICES.map((device) => ["tied", { shardWeights: 1200, workspaceBytes: 600_000 }, ...device]),
  ["untied", {}, ...SOFTWARE],
  ["llama3", {}, ...SOFTWARE],
  ["qwen2", {}, ...HARDWARE],
  ["qwen3", {}, ...HARDWARE],
  ["qwen3", { workspaceBytes: 1 }, ...SOFTWARE],
];

describe("against PyTorch and PEFT", () => {
  describe.each(CASES)("%s %j, %s", (name, options, _, device) => {
    const folder = `test/fixtures/${name}`;
    const expected = JSON.parse(readFileSync(`${folder}/expected.json`, "utf8"));
    const { sequences, temperature } = expected;
    const open = async (file) =>
      SafetensorsFile.open(file, await openAsBlob(`${folder}/${file}.safetensors`));

    async function load() {
      const engine = await tinyEngine(device, name, options);
      await engine.restore("lora", {
        ...expected.shape,
        weights: readFileSync(`${folder}/adapter.safetensors`),
      });
      return engine;
    }

    test("logits at every position, up to the softmax's constant", async () => {
      const engine = await load();
      const everyNextToken = expected.logits.flatMap((row, position) =>
        row.map((_, token) => ({
          prompt: expected.probe.slice(0, position + 1),
          completion: [token],
        })),
      );
      const actual = await engine.score({
        adapter: "lora",
        sequences: everyNextToken,
        temperature: 1,
      });
      const wanted = expected.logits.flatMap((row) => {
        const logSum = Math.log(row.reduce((sum, logit) => sum + Math.exp(logit), 0));
        return row.map((logit) => logit - logSum);
      });
      expect(largestGap(actual.flat(), wanted)).toBeLessThan(1e-4);
    });

    test("every LoRA gradient", async () => {
      const engine = await load();
      await engine.accumulate({ adapter: "lora", sequences, temperature });
      const adapter = engine.adapters.get("lora");
      const actual = await adapter.download(adapter.optimizer.gradients);
      const wanted = await open("gradients");
      expect([...actual.keys()].sort()).toEqual(wanted.names.sort());
      expect(actual.size).toBe(2 * 7 * 2);
      for (const [tensor, { shape, data }] of actual) {
        expect(relativeError(data, await wanted.read(tensor, shape)), tensor).toBeLessThan(1e-4);
      }
    });

    test("ten steps of clipping and AdamW", async () => {
      const engine = await load();
      for (const { loss, gradNorm } of expected.steps) {
        const logprobs = (
          await engine.accumulate({ adapter: "lora", sequences, temperature })
        ).flat();
        const weights = sequences.flatMap((sequence) => sequence.weights);
        const actual = -weights.reduce((sum, weight, index) => sum + weight * logprobs[index], 0);
        const result = await engine.step("lora", expected.optimizer);
        expect(largestGap([actual, result.gradNorm], [loss, gradNorm])).toBeLessThan(1e-3);
      }
      const snapshot = await SafetensorsFile.open(
        "ours",
        new Blob([(await engine.snapshot("lora")).weights]),
      );
      const [start, end] = [await open("adapter"), await open("trained")];
      const adapter = engine.adapters.get("lora");
      for (const [tensor, { shape }] of await adapter.download(adapter.optimizer.means)) {
        const before = await start.read(tensor, shape);
        const moved = async (file) =>
          (await file.read(tensor, shape)).map((value, at) => value - before[at]);
        expect(relativeError(await moved(snapshot), await moved(end)), tensor).toBeLessThan(1e-3);
      }
    });
  });
});
