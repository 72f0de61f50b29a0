import { askText, type Chat } from "../chat/chat.ts";
import { levelsOf } from "../domains/levels.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { Engine, Message } from "../model/engine.ts";
import { Random } from "../rl/random.ts";
import { sum } from "../rl/statistics.ts";
import { Policy, type Rollout, type Sampling } from "./policy.ts";

/** It learns the domain's grammar from this many of the generator's examples. */
const SHOWN = 6;
/** Limits in the settings count the Learner's tokens, and a starter model's hold whole sentences. */
const MAX_TOKENS = 512;

const INSTRUCTION =
  "You write practice problems for a small model, which should solve about half of them. Keep exactly to the sentence forms of your earlier replies, and reply with nothing else.";

/** A frozen external model in the Scaffolder's place. Its text is counted in the Learner's tokens. */
export class ExternalScaffolder extends Policy {
  constructor(
    engine: Engine,
    private readonly chat: Chat,
    private readonly verifier: Verifier,
  ) {
    super(engine, null);
  }

  override async sample(messages: string[], sampling: Sampling): Promise<Rollout[][]> {
    const { count, temperature, seed } = sampling;
    const random = new Random("external", ...seed);
    const levels = levelsOf((await this.verifier.info()).axes[0]);
    const drawn = Array.from({ length: SHOWN }, () => random.pick(levels));
    const shown = (await this.verifier.examples(["external", ...seed], drawn)).flatMap(
      ({ context, problem }): Message[] => [
        { role: "user", content: context.prompt },
        { role: "assistant", content: problem.proposal },
      ],
    );
    const write = (content: string) =>
      askText(this.chat, "Scaffolder", {
        messages: [{ role: "system", content: INSTRUCTION }, ...shown, { role: "user", content }],
        maxTokens: Math.max(MAX_TOKENS, sampling.maxTokens),
        temperature: Math.min(temperature, 2),
        seed: random.uint32() >>> 1,
      });
    const texts = await Promise.all(
      messages.flatMap((message) => Array.from({ length: count }, () => write(message))),
    );
    const tokens = await this.engine.encodeReplies(texts);
    this.sampledTokens += sum(tokens.map(({ length }) => length));
    const rollouts = texts.map((text, index) => {
      const finished = tokens[index].length <= sampling.maxTokens;
      return { prompt: [], text, tokens: tokens[index], logprobs: [], finished };
    });
    return messages.map(() => rollouts.splice(0, count));
  }
}
