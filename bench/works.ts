import type { ChatTokenizer } from "../src/model/tokenizer.ts";
import { groupAdvantages } from "../src/rl/advantages.ts";
import { Random } from "../src/rl/random.ts";
import { describeWork, standardWorks } from "../src/run/speed.ts";
import type { Contender, Generation, Prompt, TrainingGroup } from "./contenders/contender.ts";

export interface Work {
  name: string;
  method: keyof Contender;
  /** Fresh tokens for each repeat, so that nobody's prompt cache serves them. */
  input(repeat: number): Generation | TrainingGroup[];
}

/** The timed works on real words, and a prompt that every contender must continue alike. */
export function listWorks(
  tokenizer: ChatTokenizer,
  scale: number,
): { works: Work[]; check: Generation; contextTokens: number } {
  // Whole words only, so that a prompt's text gives back the same tokens.
  const words = Array.from({ length: 8000 }, (_, token) => token).filter((token) =>
    /^ [a-z]{4,}$/.test(tokenizer.decode([token])),
  );
  const prompt = (tokens: number[]): Prompt => ({ tokens, text: tokenizer.decode(tokens) });
  const sizes = standardWorks(scale);

  const works = Object.entries(sizes).map(
    ([name, size]): Work => ({
      name: `${name}: ${describeWork(size)}`,
      method: size.kind === "train" ? "train" : "generate",
      input(repeat) {
        const { count, newTokens } = size;
        const random = new Random(name, repeat);
        const draw = (length: number) => Array.from({ length }, () => random.pick(words));
        const prompts = Array.from({ length: size.prompts }, () => draw(size.promptTokens));
        if (size.kind === "sample")
          return { prompts: prompts.map(prompt), count, newTokens, greedy: count === 1 };
        return prompts.map((tokens) => {
          const completions = Array.from({ length: count }, () => draw(newTokens));
          const advantages = groupAdvantages(completions.map(() => random.float()));
          return {
            prompt: tokens,
            completions,
            weights: advantages.map((advantage) => advantage / (size.prompts * count * newTokens)),
          };
        });
      },
    }),
  );
  const { prompts, promptTokens, count, newTokens } = sizes.rollout;
  const counting = prompt(tokenizer.encodeText("one, two, three, four, five,"));
  return {
    works,
    check: { prompts: [counting], count: 1, newTokens: 3, greedy: true },
    contextTokens: prompts * (promptTokens + count * newTokens) + 1024,
  };
}
