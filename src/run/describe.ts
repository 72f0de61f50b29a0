import { version } from "../../package.json";
import { MAX_TURNS } from "../domains/bargain/terms.ts";
import type { Verifier } from "../domains/verifier.ts";
import { Policy } from "../methods/policy.ts";
import { isRelative } from "../methods/settings.ts";
import { type Engine, MAX_SEQUENCES, type Workload } from "../model/engine.ts";
import { checkBase, type SavedAdapter } from "../model/peft.ts";
import { adapterNames } from "./coordinator.ts";
import { firstGoalposts, openRealSet } from "./real-set.ts";
import { POLICY, RUN_FORMAT, type RunInputs, type RunRecord } from "./records.ts";
import type { Settings } from "./settings.ts";
import { checkSkills } from "./skills.ts";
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
  // A file's contexts differ in length far more than a generator's, so many are drawn.
  const contexts = await verifier.contexts(["length"], settings.dataUse === "contexts" ? 1024 : 16);
  const proposed =
    (await longest([...new Set(contexts.map(({ prompt }) => prompt))])) +
    settings.maxProposalTokens;
  const generated = await longest(examples.map(({ problem }) => problem.prompt));
  return Math.max(proposed, generated) + SPARE_TOKENS;
}

/** In a dialogue the limit is for each turn, and the seller is taken to say as much. */
export const answerTokens = ({ domain, maxAnswerTokens }: Settings): number =>
  (domain === "bargain" ? 2 * MAX_TURNS : 1) * maxAnswerTokens;

/** The largest of a run's batches, as if its rows shared nothing. */
export function workloadOf(settings: Settings, promptTokens: number): Workload {
  const { rank, problems, attempts, evalProblems, replayBatchSize, warmupProblems } = settings;
  const sampled = isRelative(settings.method)
    ? Math.max(settings.solverProblems, settings.goalpostSamples)
    : 0;
  const largest = Math.max(
    problems * attempts * Math.max(1, settings.continuations),
    sampled,
    evalProblems * Math.max(1, settings.evalSamples),
    replayBatchSize,
    2 * warmupProblems,
  );
  return {
    rank,
    adapters: adapterNames(settings).length,
    prompts: Math.min(MAX_SEQUENCES, largest),
    count: 1,
    promptTokens,
    maxTokens: answerTokens(settings),
  };
}

/** Gives the engine a saved adapter under a name, unless it is for another model. */
export async function install(
  engine: Engine,
  name: string,
  saved: SavedAdapter,
  settings: Settings,
) {
  checkBase(saved, settings, (await engine.info()).weightsHash);
  await engine.restore(name, saved);
}

/**
 * Loads the model, checks that it can serve a new run with these settings, and records what it is.
 */
export async function describeRun(
  workers: Workers,
  settings: Settings,
  inputs: RunInputs = {},
): Promise<RunRecord> {
  const { problems, start } = inputs;
  const goalposts = await firstGoalposts(settings, inputs, []);
  if (start) checkBase(start, settings);
  if (start && (start.rank !== settings.rank || start.alpha !== settings.alpha))
    throw new Error("The starting adapter decides rank and alpha. Leave them out.");
  await workers.openEmbedder(settings);
  await workers.openChat(settings);
  const { engine, verifier, tuning } = await workers.open(settings, problems);
  if (start) await install(engine, POLICY, start, settings);
  await openRealSet({ engine, verifier }, settings, (text) => workers.note(text));
  if (inputs.skills)
    await checkSkills({ engine, verifier }, inputs.skills, settings, (text) => workers.note(text));
  const given = goalposts?.problems ?? [];
  await verifier
    .grade(
      given,
      given.map(() => ["0"]),
    )
    .catch(() => {
      throw new Error(`${settings.goalpostFile} is damaged: its problems cannot be graded.`);
    });
  const info = await engine.info();
  const promptTokens = await longestPrompt(engine, verifier, settings);
  const needed = promptTokens + answerTokens(settings);
  if (needed > info.contextLength) {
    throw new Error(
      `A problem and its answer may take ${needed} tokens, over the model's limit of ${info.contextLength}. Lower maxProposalTokens or maxAnswerTokens, or use a model with a longer context.`,
    );
  }
  const ownBytes = await engine.estimateBytes(workloadOf(settings, promptTokens));
  return {
    format: RUN_FORMAT,
    versions: { stretchlab: version },
    createdAt: new Date().toISOString(),
    settings,
    ...info,
    gpuBytes: ownBytes + (await workers.externalBytes(settings)),
    tuning,
  };
}
