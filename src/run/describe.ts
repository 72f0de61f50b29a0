import { version } from "../../package.json";
import type { Verifier } from "../domains/verifier.ts";
import { Policy } from "../methods/policy.ts";
import { type Engine, MAX_SEQUENCES } from "../model/engine.ts";
import { adapterNames } from "./coordinator.ts";
import { RUN_FORMAT, type RunRecord } from "./records.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

/** Prompts vary a little around the longest of a sample. */
const SPARE_TOKENS = 32;

/** The longest prompt that a run with these settings can come to. */
async function longestPrompt(
  engine: Engine,
  verifier: Verifier,
  settings: Settings,
): Promise<number> {
  const [{ max }] = (await verifier.info()).axes;
  const examples = await verifier.examples(["length"], Array(16).fill(max));
  const policy = new Policy(engine, null);
  const longest = async (messages: string[]) =>
    Math.max(...(await policy.encode(messages)).map(({ length }) => length));
  const proposed =
    (await longest(examples.map(({ context }) => context.prompt))) + settings.maxProposalTokens;
  const generated = await longest(examples.map(({ problem }) => problem.prompt));
  return Math.max(proposed, generated) + SPARE_TOKENS;
}

/**
 * Loads the model, checks that it can serve a new run with these settings, and records what it is.
 */
export async function describeRun(workers: Workers, settings: Settings): Promise<RunRecord> {
  const { engine, verifier, tuning } = await workers.open(settings);
  const info = await engine.info();
  const promptTokens = await longestPrompt(engine, verifier, settings);
  const needed = promptTokens + settings.maxAnswerTokens;
  if (needed > info.contextLength) {
    throw new Error(
      `A problem and its answer may take ${needed} tokens, over the model's limit of ${info.contextLength}. Lower maxProposalTokens or maxAnswerTokens.`,
    );
  }
  // The largest of a run's batches, as if its rows shared nothing.
  const {
    rank,
    problems,
    attempts,
    evalProblems,
    replayBatchSize,
    warmupProblems,
    maxAnswerTokens: maxTokens,
  } = settings;
  const prompts = Math.min(
    MAX_SEQUENCES,
    Math.max(problems * attempts, evalProblems, replayBatchSize, 2 * warmupProblems),
  );
  const gpuBytes = await engine.estimateBytes({
    rank,
    adapters: adapterNames(settings).length,
    prompts,
    count: 1,
    promptTokens,
    maxTokens,
  });
  const createdAt = new Date().toISOString();
  return {
    format: RUN_FORMAT,
    versions: { stretchlab: version },
    createdAt,
    settings,
    ...info,
    gpuBytes,
    tuning,
  };
}
