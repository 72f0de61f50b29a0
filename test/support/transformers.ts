import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nodePlatform } from "../../src/cli/dawn.ts";
import { EngineHost } from "../../src/model/engine-host.ts";
import { mean } from "../../src/rl/statistics.ts";
import { gpu, largestGap } from "./gpu.ts";

/**
 * Tests of a real checkpoint. `meanGaps` limits how far each quantization may move a log-
 * probability.
 */
export function checkAgainstTransformers(fixture, model, meanGaps) {
  const { texts, chat } = JSON.parse(readFileSync(`test/fixtures/${fixture}.json`, "utf8"));
  const host = new EngineHost({ ...nodePlatform, openGpu: async () => gpu, report() {} });
  const load = (weights) => host.load({ model, domain: "optimize", weights, workspaceMiB: 1024 });
  const wanted = texts.flatMap(({ logprobs }) => logprobs);

  async function score(weights) {
    await load(weights);
    const sequences = texts.map(({ tokens }) => ({
      prompt: tokens.slice(0, 1),
      completion: tokens.slice(1),
    }));
    return (await host.engine.score({ adapter: null, sequences, temperature: 1 })).flat();
  }

  test("token ids and the chat template are transformers'", async () => {
    await load("f32");
    for (const { text, tokens } of texts)
      expect(await host.engine.encodeText(text)).toEqual(tokens);
    expect(await host.engine.encodeChats([chat.messages])).toEqual([chat.tokens]);
  });

  test("log-probabilities in f32 are transformers'", async ({ annotate }) => {
    const gap = largestGap(await score("f32"), wanted);
    await annotate(`largest gap ${gap}`);
    expect(gap).toBeLessThan(1e-2);
  });

  test.for(Object.entries(meanGaps))(
    "log-probabilities in %s stay near them",
    async ([weights, limit], { annotate }) => {
      const gap = mean(
        (await score(weights)).map((value, index) => Math.abs(value - wanted[index])),
      );
      await annotate(`mean gap ${gap}`);
      expect(gap).toBeLessThan(limit);
    },
  );
}
