import type { Exchange } from "../domains/dialogue.ts";
import type {
  Completion,
  Distribution,
  Engine,
  OptimizerSettings,
  SampleRequest,
  Sequence,
} from "../model/engine.ts";
import { groupAdvantages } from "../rl/advantages.ts";
import { mean, share, standardDeviation, sum } from "../rl/statistics.ts";
import type { Metrics } from "./method.ts";

export interface Rollout extends Completion, Omit<Sequence, "completion"> {
  /** The text of the prompt. */
  message?: string;
}

export type Sampling = Omit<SampleRequest, "adapter" | "prompts">;

export const sequenceOf = ({ prompt, tokens, heard }: Rollout): Sequence => ({
  prompt,
  completion: tokens,
  ...(heard && { heard }),
});

/** An adapter as a method uses it: it answers prompts, and learns from rewards or from examples. */
export class Policy {
  sampledTokens = 0;

  constructor(
    protected readonly engine: Engine,
    private readonly adapter: string | null,
    /** It computes advantages, but learns nothing. */
    readonly frozen = false,
  ) {}

  /** A group of rollouts for each user message. It is empty where the message leaves no room. */
  async sample(messages: string[], sampling: Sampling): Promise<Rollout[][]> {
    const groups = await this.complete(await this.encode(messages), sampling);
    return groups.map((group, index) => group.map((one) => ({ ...one, message: messages[index] })));
  }

  async complete(prompts: number[][], sampling: Sampling): Promise<Rollout[][]> {
    const { contextLength } = await this.engine.info();
    const fitting = prompts.filter(({ length }) => length + sampling.maxTokens <= contextLength);
    const groups = await this.engine.sample({
      ...sampling,
      adapter: this.adapter,
      prompts: fitting,
    });
    this.sampledTokens += sum(groups.flat().map(({ tokens }) => tokens.length));
    const sampled = new Map(fitting.map((prompt, index) => [prompt, groups[index]]));
    return prompts.map((prompt) =>
      (sampled.get(prompt) ?? []).map((completion) => ({ ...completion, prompt })),
    );
  }

  async encodeExamples(examples: { message: string; reply: string }[]): Promise<Sequence[]> {
    const prompts = await this.encode(examples.map(({ message }) => message));
    const replies = await this.engine.encodeReplies(examples.map(({ reply }) => reply));
    return prompts.map((prompt, index) => ({ prompt, completion: replies[index] }));
  }

  /** A whole dialogue, of which only the assistant's turns are the completion. */
  async encodeDialogue(message: string, exchanges: Exchange[]): Promise<Sequence> {
    const [prompt] = await this.encode([message]);
    const turns = await this.engine.encodeReplies(exchanges.map(({ said }) => said));
    const replies = await this.encodeFollowUps(exchanges.slice(0, -1).map(({ reply }) => reply));
    const heard = replies.map((tokens, turn) => ({
      at: turns.slice(0, turn + 1).flat().length,
      tokens,
    }));
    return { prompt, completion: turns.flat(), heard };
  }

  encodeFollowUps(texts: string[]): Promise<number[][]> {
    return this.engine.encodeFollowUps(texts);
  }

  /**
   * Adds GRPO's gradient, as TRL computes it. A batch is used once, so the ratio to the sampling
   * policy is 1 and its clip never acts. `scale` multiplies the advantages, `ends` adds to the weight of
   * each rollout's last token, and `beta` weighs the divergence from the base model.
   */
  async reinforce(
    groups: Rollout[][],
    rewards: number[][],
    distribution: Distribution,
    { scale = 1, ends = [], beta = 0 }: { scale?: number; ends?: number[]; beta?: number } = {},
  ) {
    const advantages = rewards.map(groupAdvantages);
    const rollouts = groups.flat();
    const tokenCount = sum(rollouts.map(({ tokens }) => tokens.length));
    const gaps = beta ? await this.gapsToBase(rollouts, distribution) : [];
    const weights = advantages.flat().map((advantage, index) =>
      rollouts[index].tokens.map((_, at, { length }) => {
        const end = at === length - 1 ? (ends[index] ?? 0) : 0;
        const pull = beta && beta * Math.expm1(gaps[index][at]);
        return (scale * advantage + end + pull) / tokenCount;
      }),
    );
    const metrics: Metrics = {
      ...(await this.push(rollouts, weights, distribution)),
      ...(beta && { kl: mean(gaps.flat().map((gap) => Math.expm1(gap) - gap)) }),
      reward: mean(rewards.flat()),
      reward_std: mean(rewards.map(standardDeviation)),
      frac_reward_zero_std: share(advantages, (group) => group.every((value) => value === 0)),
    };
    return { advantages, metrics };
  }

  /** Adds the gradient that makes each token more likely by its weight. */
  async push(
    rollouts: Rollout[],
    weights: number[][],
    { temperature, minP }: Distribution,
  ): Promise<Metrics> {
    const sequences = rollouts.map((rollout, index) => ({
      ...sequenceOf(rollout),
      weights: weights[index],
    }));
    const adapter = this.trainable();
    const logprobs = this.frozen
      ? []
      : await this.engine.accumulate({ adapter, sequences, temperature, minP });
    const gaps = logprobs.flatMap((row, index) =>
      row.map((value, at) => Math.abs(value - rollouts[index].logprobs[at])),
    );
    return {
      loss: 0 - sum(weights.flat()),
      "completions/mean_length": mean(rollouts.map(({ tokens }) => tokens.length)),
      "completions/clipped_ratio": share(rollouts, ({ finished }) => !finished),
      "sampling/logp_difference": mean(gaps),
    };
  }

  /** Applies the gradient added since the last update. */
  async update(optimizer: OptimizerSettings): Promise<Metrics> {
    if (this.frozen) return {};
    const { gradNorm, applied } = await this.engine.step(this.trainable(), optimizer);
    return { grad_norm: gradNorm, learning_rate: optimizer.learningRate, updated: Number(applied) };
  }

  /** One update on the mean cross-entropy of the completions' tokens, which it returns. */
  async imitate(examples: Sequence[], optimizer: OptimizerSettings): Promise<number> {
    const tokenCount = sum(examples.map(({ completion }) => completion.length));
    const sequences = examples.map(({ prompt, completion, heard }) => ({
      prompt,
      completion,
      heard,
      weights: completion.map(() => 1 / tokenCount),
    }));
    const adapter = this.trainable();
    const logprobs = await this.engine.accumulate({ adapter, sequences, temperature: 1 });
    await this.update(optimizer);
    return -mean(logprobs.flat());
  }

  score(sequences: Sequence[], { temperature, minP }: Distribution): Promise<number[][]> {
    return this.engine.score({ adapter: this.adapter, sequences, temperature, minP });
  }

  /** The text of each completion token. */
  piecesOf(sequences: Sequence[]): Promise<string[][]> {
    return this.engine.decodeEach(sequences.map(({ completion }) => completion));
  }

  /** How many tokens the model's context has left after each message. */
  async roomAfter(messages: string[]): Promise<number[]> {
    const { contextLength } = await this.engine.info();
    return (await this.encode(messages)).map(({ length }) => contextLength - length);
  }

  /** Each as the only message of a chat. */
  encode(messages: string[]): Promise<number[][]> {
    return this.engine.encodeChats(messages.map((content) => [{ role: "user", content }]));
  }

  /** For each token, the base model's log-probability minus the one that it was sampled with. */
  private async gapsToBase(rollouts: Rollout[], distribution: Distribution) {
    const base = await new Policy(this.engine, null).score(rollouts.map(sequenceOf), distribution);
    return base.map((row, index) => row.map((value, at) => value - rollouts[index].logprobs[at]));
  }

  private trainable(): string {
    if (this.adapter === null) throw new Error("The base model is frozen.");
    return this.adapter;
  }
}
