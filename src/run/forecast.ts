import { Policy } from "../methods/policy.ts";
import { solve } from "../methods/solve.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

/** A default step, with its share of replay and evaluation, takes about this many trial batches. */
const BATCHES_PER_STEP = 8;

/**
 * A rough time for one step, from a trial batch of the Learner's attempts. It also leaves the
 * model loaded and the sampling kernels compiled.
 */
export async function forecastStepSeconds(workers: Workers, settings: Settings): Promise<number> {
  const { engine, verifier } = await workers.open(settings);
  await engine.createAdapter("trial", { rank: settings.rank, alpha: settings.alpha }, []);
  const players = { policy: new Policy(engine, "trial"), verifier };
  const problems = (await verifier.examples(["trial"], Array(settings.problems).fill(2))).map(
    ({ problem }) => problem,
  );
  const sampling = {
    count: settings.attempts,
    temperature: 1,
    maxTokens: settings.maxAnswerTokens,
    seed: [],
  };
  await solve(players, "probes", problems, sampling);
  const started = performance.now();
  await solve(players, "probes", problems, sampling);
  return ((performance.now() - started) / 1000) * BATCHES_PER_STEP;
}
