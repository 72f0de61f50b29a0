import { describeBargain } from "../domains/bargain/measures.ts";
import type { ProblemSet } from "../domains/sets/problem-set.ts";
import { Policy } from "../methods/policy.ts";
import type { EngineInfo } from "../model/engine.ts";
import { checkBase, type SavedAdapter } from "../model/peft.ts";
import { type Rate, rateOf } from "../rl/statistics.ts";
import { install } from "./describe.ts";
import { type Evaluation, evaluate } from "./evaluation.ts";
import { formatRate, percent } from "./format.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

/** A model's results on the held-out problems. `accuracy` is the solving accuracy, SA. */
export interface Assessment extends Evaluation {
  /** ER: the share of greedy answers that run to a result. Only where answers are programs. */
  execution?: Rate;
  k?: number;
  passAtK?: Evaluation;
  /** The file that the problems are from. */
  data?: Pick<ProblemSet, "name" | "format" | "hash">;
  /** What must be said beside a score on it. */
  caveat?: string;
}

export const MAX_K = 128;
const ADAPTER = "assessed";

export async function assess(
  workers: Workers,
  settings: Settings,
  { problems: set, adapter, k }: { problems?: ProblemSet; adapter?: SavedAdapter; k?: number },
  onReady?: (info: EngineInfo) => void,
): Promise<Assessment> {
  if (k !== undefined && !(Number.isInteger(k) && k >= 1 && k <= MAX_K))
    throw new Error(`k must be a whole number from 1 to ${MAX_K}.`);
  if (adapter) checkBase(adapter, settings);
  const { engine, verifier } = await workers.open(settings, set);
  if (adapter) await install(engine, ADAPTER, adapter, settings);
  onReady?.(await engine.info());
  const { evalSplit, evalProblems, maxAnswerTokens, seed } = settings;
  const problems = await verifier.holdOut(evalSplit, evalProblems);
  const players = { policy: new Policy(engine, adapter ? ADAPTER : null), verifier };
  const { result, groups } = await evaluate(players, problems, maxAnswerTokens);
  const answers = groups.map(({ attempts: [greedy] }) => greedy);
  const ran = await verifier.runs(
    problems,
    answers.map(({ text }) => text),
  );
  const sampled = k && (await evaluate(players, problems, maxAnswerTokens, { k, seed }));
  return {
    ...result,
    // A model with no optimum is right for a problem with none.
    ...(ran && { execution: rateOf(answers.map(({ correct }, index) => correct || ran[index])) }),
    ...(sampled && { k, passAtK: sampled.result }),
    ...(set && {
      data: { name: set.name, format: set.format, hash: set.hash },
      caveat: set.caveat,
    }),
  };
}

export function describeAssessment(assessment: Assessment): string[] {
  const { execution, k, passAtK, data, caveat, cellAccuracy, bargain, unseen } = assessment;
  const levels = Object.entries(assessment.levels);
  return [
    ...(data ? [`On ${data.name} (${data.format}, ${data.hash.slice(0, 12)}):`] : []),
    `Greedy accuracy (${bargain ? "SR" : "SA"}): ${formatRate(assessment)}`,
    ...(levels.length > 1 ? levels : []).map(
      ([level, rate]) => `  level ${level}: ${formatRate(rate)}`,
    ),
    ...(cellAccuracy === undefined ? [] : [`Cell accuracy: ${percent(cellAccuracy)}`]),
    ...(bargain ? [describeBargain(bargain)] : []),
    ...(unseen ? [`Against held-out personas: ${describeBargain(unseen)}`] : []),
    ...(execution ? [`Execution rate (ER): ${formatRate(execution)}`] : []),
    ...(passAtK ? [`pass@${k}: ${formatRate(passAtK)}`] : []),
    ...(caveat ? [caveat] : []),
  ];
}
