import { version } from "../../package.json";
import type { Verifier } from "../domains/verifier.ts";
import { Policy } from "../methods/policy.ts";
import type { Engine } from "../model/engine.ts";
import { RUN_FORMAT, type RunRecord } from "./records.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

/** Prompts vary a little around the longest of a sample. */
const SPARE_TOKENS = 32;

/** The longest sequence that a run with these settings can come to. */
async function longestSequence(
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
  return Math.max(proposed, generated) + SPARE_TOKENS + settings.maxAnswerTokens;
}

/** Loads the model, checks that it can serve a new run with these settings, and records what it is. */
export async function describeRun(workers: Workers, settings: Settings): Promise<RunRecord> {
  const { engine, verifier, tuning } = await workers.open(settings);
  const info = await engine.info();
  const needed = await longestSequence(engine, verifier, settings);
  if (needed > info.contextLength) {
    throw new Error(
      `A problem and its answer may take ${needed} tokens, over the model's limit of ${info.contextLength}. Lower maxProposalTokens or maxAnswerTokens.`,
    );
  }
  const createdAt = new Date().toISOString();
  return {
    format: RUN_FORMAT,
    versions: { stretchlab: version },
    createdAt,
    settings,
    ...info,
    tuning,
  };
}
