import type { Engine } from "../model/engine.ts";
import { Random } from "../rl/random.ts";
import { median } from "../rl/statistics.ts";

/** `prompts` different prompts, each with `count` completions. */
export interface SpeedWork {
  kind: "sample" | "train";
  prompts: number;
  promptTokens: number;
  count: number;
  newTokens: number;
}

const ADAPTER = "timed";
/** Every shape's vocabulary has these. */
const TOKENS = 640;

/**
 * The median milliseconds of the work after a warm-up, with a LoRA of rank 16. Training is forward,
 * backward and AdamW. Tokens are random, so the engine finds nothing to share but each prompt.
 */
export async function timeWork(engine: Engine, work: SpeedWork, repeats = 3): Promise<number> {
  const { promptTokens, count, newTokens } = work;
  const random = new Random("speed");
  const draw = (length: number) => Array.from({ length }, () => random.integer(0, TOKENS - 1));
  await engine.createAdapter(ADAPTER, { rank: 16, alpha: 32 }, []);
  const times: number[] = [];
  for (let repeat = 0; repeat <= repeats; repeat++) {
    const prompts = Array.from({ length: work.prompts }, () => draw(promptTokens));
    const sequences = prompts.flatMap((prompt) =>
      Array.from({ length: count }, () => ({
        prompt,
        completion: draw(newTokens),
        weights: Array(newTokens).fill(1e-3),
      })),
    );
    const started = performance.now();
    if (work.kind === "sample") {
      await engine.sample({
        adapter: ADAPTER,
        prompts,
        count,
        maxTokens: newTokens,
        temperature: 1,
        seed: [repeat],
      });
    } else {
      await engine.accumulate({ adapter: ADAPTER, sequences, temperature: 1 });
      await engine.step(ADAPTER, { learningRate: 1e-6, maxGradNorm: 1, weightDecay: 0 });
    }
    times.push(performance.now() - started);
  }
  return median(times.slice(1));
}

/** The benchmark's works, with token counts divided by `scale`. */
export function standardWorks(
  scale: number,
): Record<"rollout" | "decode" | "prefill" | "train", SpeedWork> {
  const scaled = (tokens: number, least: number) => Math.max(least, Math.round(tokens / scale));
  const groups = { prompts: 8, promptTokens: scaled(128, 2), count: 8, newTokens: scaled(64, 2) };
  const oneRow = { kind: "sample", prompts: 1, count: 1 } as const;
  return {
    rollout: { kind: "sample", ...groups },
    decode: { ...oneRow, promptTokens: 1, newTokens: scaled(64, 4) },
    prefill: { ...oneRow, promptTokens: scaled(512, 16), newTokens: 1 },
    train: { kind: "train", ...groups },
  };
}

/** What token counts are divided by on a software adapter, so that timing takes minutes. */
export const SOFTWARE_SCALE = 64;

export const describeWork = ({ prompts, promptTokens, count, newTokens }: SpeedWork): string =>
  `${prompts} x ${promptTokens} prompt tokens, each with ${count} x ${newTokens} new tokens`;
