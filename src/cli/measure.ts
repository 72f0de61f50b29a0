import { existsSync, openAsBlob } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Policy } from "../methods/policy.ts";
import type { AdapterSnapshot, Engine } from "../model/engine.ts";
import { readJson } from "../model/json.ts";
import { PEFT_CONFIG, PEFT_WEIGHTS, readPeftConfig } from "../model/peft.ts";
import { sum } from "../rl/statistics.ts";
import { type Accuracy, evaluate } from "../run/evaluation.ts";
import { percent } from "../run/format.ts";
import { resolveSettings } from "../run/settings.ts";
import { resolveModel } from "./model-files.ts";
import { describeEngine, withWorkers } from "./session.ts";

interface Options extends Record<string, unknown> {
  adapter?: string;
  json?: boolean;
  set?: Record<string, unknown>;
}

/** A PEFT folder, or a run's folder that holds one. Also gives the base model that it names. */
async function readAdapter(path: string): Promise<{ snapshot: AdapterSnapshot; base?: unknown }> {
  const folder = [path, join(path, "adapter")].find((place) =>
    [PEFT_CONFIG, PEFT_WEIGHTS].every((name) => existsSync(join(place, name))),
  );
  if (!folder)
    throw new Error(`${path} holds no adapter: it needs ${PEFT_CONFIG} and ${PEFT_WEIGHTS}.`);
  const config = await readJson(PEFT_CONFIG, await openAsBlob(join(folder, PEFT_CONFIG)));
  const snapshot = {
    ...readPeftConfig(config),
    weights: await readFile(join(folder, PEFT_WEIGHTS)),
  };
  return { snapshot, base: config.base_model_name_or_path };
}

/** Checks the options before any worker starts. `ready` then gives an engine the adapter. */
async function prepare({ adapter: path, set, json: _, ...flags }: Options) {
  const saved = path === undefined ? undefined : await readAdapter(path);
  const settings = resolveSettings({
    ...(saved?.base ? { model: saved.base } : {}),
    ...set,
    ...flags,
  });
  settings.model = resolveModel(settings.model);
  const adapter = saved ? "saved" : null;
  async function ready(engine: Engine) {
    console.error(describeEngine(await engine.info()));
    if (adapter && saved) await engine.restore(adapter, saved.snapshot);
  }
  return { settings, adapter, ready };
}

const describe = ({ accuracy, count, interval: [low, high] }: Accuracy) =>
  `${percent(accuracy)} of ${count} (95% interval ${percent(low)} to ${percent(high)})`;

export async function evaluateCommand({ k, ...options }: Options & { k?: number }): Promise<void> {
  if (k !== undefined && !(Number.isInteger(k) && k >= 1 && k <= 128)) {
    throw new Error("--k must be a whole number from 1 to 128.");
  }
  const { settings, adapter, ready } = await prepare(options);
  await withWorkers(async (workers) => {
    const { engine, verifier } = await workers.open(settings);
    await ready(engine);
    const problems = await verifier.holdOut(settings.evalSplit, settings.evalProblems);
    const players = { policy: new Policy(engine, adapter), verifier };
    const { result: greedy } = await evaluate(players, problems, settings.maxAnswerTokens);
    const sampled = k
      ? (await evaluate(players, problems, settings.maxAnswerTokens, { k, seed: settings.seed }))
          .result
      : undefined;
    if (options.json)
      return console.log(JSON.stringify({ ...greedy, ...(sampled && { k, passAtK: sampled }) }));
    console.log(`Greedy accuracy: ${describe(greedy)}`);
    for (const [level, result] of Object.entries(greedy.levels))
      console.log(`  level ${level}: ${describe(result)}`);
    if (sampled) console.log(`pass@${k}: ${describe(sampled)}`);
  });
}

export async function scoreCommand({
  text,
  ...options
}: Options & { text: string }): Promise<void> {
  if (!text) throw new Error("--text is empty, so there is nothing to score.");
  const { settings, adapter, ready } = await prepare(options);
  await withWorkers(async (workers) => {
    const { engine } = await workers.openEngine(settings);
    await ready(engine);
    const tokens = await engine.encodeText(text);
    const sequences = [{ prompt: tokens.slice(0, 1), completion: tokens.slice(1) }];
    const [logprobs] = await engine.score({ adapter, sequences, temperature: 1 });
    if (options.json) return console.log(JSON.stringify({ tokens, logprobs }));
    for (const [index, token] of tokens.entries())
      console.log(`${token}\t${logprobs[index - 1]?.toFixed(4) ?? ""}`);
    console.log(`total\t${sum(logprobs).toFixed(4)}`);
  });
}
