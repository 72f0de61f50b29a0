import type { ProblemSet } from "../domains/sets/problem-set.ts";
import { FAMILIES } from "../methods/settings.ts";
import type { ModelConfig } from "../model/config.ts";
import type { Precision } from "../model/engine.ts";
import type { Survey } from "../model/engine-host.ts";
import { countParameters } from "../model/tensors.ts";
import { usesExternal } from "./conflicts.ts";
import { answerTokens, workloadOf } from "./describe.ts";
import { formatBytes, formatDuration, formatParameters } from "./format.ts";
import { searchLength } from "./progress.ts";
import type { Settings } from "./settings.ts";
import { type SpeedWork, timeWork } from "./speed.ts";
import type { Workers } from "./workers.ts";

/** What a run will take, known before any weights download. */
export interface Forecast extends Omit<Survey, "config"> {
  parameters: number;
  weights: Precision;
  stepSeconds: number;
  /** With the warm-up and the evaluations. */
  runSeconds: number;
  /** With an external model, whose time and download are not counted: its part of `gpuBytes`. */
  externalBytes?: number;
}

/** Seconds for a token on each of `ROWS` sequences, and for training on one token. */
interface Speed {
  decode: number;
  train: number;
}

/** About as many as differ in a step's attempts. */
const ROWS = 16;
/** The trial model has as many layers as hold this many weights, and one at least. */
const TRIAL_WEIGHTS = { software: 4e6, hardware: 5e7 };
const TRIAL_TOKENS = { least: 4, most: 64 };
const TRIAL_MS = 200;
const TRIAL_VOCABULARY = 1024;
const CONTEXT_TOKENS = 128;

/** Times a few layers of the shape on random weights, and scales that to the whole model. */
async function measureSpeed(workers: Workers, settings: Settings, survey: Survey): Promise<Speed> {
  const { config, device } = survey;
  const slice = (layers: number): ModelConfig => ({
    ...config,
    layers,
    vocabulary: TRIAL_VOCABULARY,
    tiedEmbeddings: true,
  });
  const budget = TRIAL_WEIGHTS[device.software ? "software" : "hardware"];
  const trial = slice(Math.min(config.layers, Math.ceil(budget / countParameters(slice(1)))));
  const scale = countParameters({ ...config, tiedEmbeddings: true }) / countParameters(trial);
  const host = workers.engineHost;
  await host.loadTrial(trial, settings);
  const msPerToken = async (kind: SpeedWork["kind"], newTokens: number) => {
    const work = { kind, prompts: 1, promptTokens: 1, count: ROWS, newTokens };
    return (await timeWork(host.trial, work, 1)) / newTokens;
  };
  // A short trial is mostly fixed costs, so a device that is quick with it gets a longer one.
  const secondsPerToken = async (kind: SpeedWork["kind"]) => {
    const { least, most } = TRIAL_TOKENS;
    const rough = await msPerToken(kind, least);
    const tokens = Math.min(Math.floor(TRIAL_MS / rough), most);
    return ((tokens < 2 * least ? rough : await msPerToken(kind, tokens)) * scale) / 1000;
  };
  const decode = await secondsPerToken("sample");
  const train = (await secondsPerToken("train")) / ROWS;
  await host.closeTrial();
  return { decode, train };
}

/** Typical lengths in tokens. Texts take a share of their limits. */
function lengthsFor(settings: Settings) {
  const proposal = 0.2 * settings.maxProposalTokens;
  const answer = 0.36 * Math.min(answerTokens(settings), 256);
  return { proposal, answer, example: 48 + proposal + answer };
}

/** Half the problems give a signal, and a problem's attempts share most of their tokens. */
function stretchSeconds(settings: Settings, { decode, train }: Speed): number {
  const { problems, attempts, replayEvery, replayBatches, replayBatchSize } = settings;
  const { proposal, answer, example } = lengthsFor(settings);
  const attempting = decode * answer * Math.max(1, (problems * attempts) / (4 * ROWS));
  const replayed = replayEvery ? (replayBatches * replayBatchSize) / replayEvery : 0;
  return (
    (settings.reuseProbes ? 1 : 2) * (decode * proposal + attempting) +
    train * (example * (problems / 2 + replayed) + (problems * attempts * answer) / 8)
  );
}

/** Sampling `count` answers to each of some problems. */
function samplingSeconds(settings: Settings, speed: Speed, problems: number, count = 1): number {
  const { answer, example } = lengthsFor(settings);
  const rows = 1 + (count - 1) / 4;
  return (
    problems * ((speed.decode * answer * rows) / ROWS + (speed.train * (example - answer)) / 2)
  );
}

/** With one rollout for each prompt, little is shared. */
function relativeSeconds(settings: Settings, speed: Speed, method = settings.method): number {
  const { problems, attempts, solverProblems, shownProblems, realData } = settings;
  const { proposal, example } = lengthsFor(settings);
  const solving =
    samplingSeconds(settings, speed, solverProblems) + speed.train * example * solverProblems;
  if (method === "real-data") return solving;
  const shown = method === "azr" ? shownProblems : 2;
  const teaching = problems * proposal * (1.5 * speed.train * (shown + 1) + speed.decode / ROWS);
  return (
    (realData ? 2 : 1) * solving + teaching + samplingSeconds(settings, speed, problems, attempts)
  );
}

/** All proposals are probed, and the curriculum is trained on. A reference pass adds a third. */
function twoRoleSeconds(settings: Settings, speed: Speed): number {
  const { problems, attempts, solverProblems, beta, replayEvery, replayBatches, replayBatchSize } =
    settings;
  const { proposal, answer, example } = lengthsFor(settings);
  const replayed = replayEvery && (replayBatches * replayBatchSize * example) / replayEvery;
  const trained =
    replayed + solverProblems * (example + (attempts * answer) / 8) + 2 * problems * proposal;
  return (
    (problems * proposal * speed.decode) / ROWS +
    samplingSeconds(settings, speed, problems, attempts) +
    speed.train * trained * (beta ? 4 / 3 : 1)
  );
}

const STEP_SECONDS = {
  stretch: stretchSeconds,
  relative: relativeSeconds,
  "two-roles": twoRoleSeconds,
};

/** Fitted to default runs of the starter models and of SmolLM2. */
function secondsFor(settings: Settings, speed: Speed) {
  const { method, steps, evalEvery, evalProblems, evalSamples, goalposts } = settings;
  const stepSeconds = STEP_SECONDS[FAMILIES[method]](settings, speed);
  const sampling = (problems: number, count?: number) =>
    samplingSeconds(settings, speed, problems, count);
  const sifting = sampling(settings.realProblems / 2, settings.goalpostSamples);
  const evaluation =
    sampling(evalProblems) +
    (evalSamples && sampling(evalProblems, evalSamples)) +
    (goalposts === "none" ? 0 : sifting);
  const evaluations = 1 + Math.ceil(steps / evalEvery) + Number(settings.warmupLearner);
  const warmUp =
    settings.warmupSteps *
    settings.warmupProblems *
    1.5 *
    lengthsFor(settings).example *
    speed.train;
  const siftings = 1 / Math.min(evalEvery, settings.goalpostSteps);
  const search =
    searchLength(settings) * (relativeSeconds(settings, speed, "real-data") + siftings * sifting);
  return {
    stepSeconds,
    runSeconds: steps * stepSeconds + evaluations * evaluation + warmUp + search,
  };
}

/** Forecasts runs on one device. Each shape is timed once. */
export class Forecaster {
  private readonly speeds = new Map<string, Speed>();

  async forecast(workers: Workers, settings: Settings, problems?: ProblemSet): Promise<Forecast> {
    const fileCount =
      settings.dataUse === "held-out" && problems ? problems.problems.length : Infinity;
    const { weights } = settings;
    const held = { ...settings, evalProblems: Math.min(settings.evalProblems, fileCount) };
    const workload = workloadOf(held, CONTEXT_TOKENS + settings.maxProposalTokens);
    const survey = await workers.engineHost.survey(workers.requestFor(settings), workload);
    const { config, ...needs } = survey;
    const key = JSON.stringify([config, weights]);
    const speed = this.speeds.get(key) ?? (await measureSpeed(workers, settings, survey));
    this.speeds.set(key, speed);
    const externalBytes = await workers.externalBytes(settings);
    return {
      parameters: countParameters(config),
      weights,
      ...needs,
      ...secondsFor(held, speed),
      gpuBytes: needs.gpuBytes + externalBytes,
      ...(usesExternal(settings) && { externalBytes }),
    };
  }
}

export const describeForecast = (forecast: Forecast): string[] => [
  `${formatParameters(forecast.parameters)} parameters in ${forecast.weights}`,
  forecast.downloadBytes
    ? `${formatBytes(forecast.downloadBytes)} to download`
    : "no weights to download",
  `up to ${formatBytes(forecast.gpuBytes)} of GPU memory`,
  ...(forecast.externalBytes
    ? [`${formatBytes(forecast.externalBytes)} of that for the external model`]
    : []),
  `about ${formatDuration(forecast.stepSeconds)} a step${"externalBytes" in forecast ? ", and the external model's time" : ""}`,
];
