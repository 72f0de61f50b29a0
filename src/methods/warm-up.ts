import { Random } from "../rl/random.ts";
import { cosineSchedule } from "../rl/schedule.ts";
import type { Activity, StepContext } from "./method.ts";
import type { MethodSettings } from "./settings.ts";

/**
 * Each level is this much rarer than the one below, which leaves the long problems to self-play.
 */
const LEVEL_FALLOFF = 0.6;

/**
 * One supervised update of both roles on the generator's examples, which teaches a pretrained model
 * the domain's formats. Returns the loss.
 */
export async function* warmUpStep({
  step,
  settings,
  policy,
  verifier,
}: StepContext<MethodSettings>): Activity<number> {
  yield { type: "phase", phase: "warm-up" };
  const seed = [settings.seed, step, "warm-up"];
  const random = new Random(...seed);
  const [{ min, max }] = (await verifier.info()).axes;
  const allLevels = Array.from({ length: max - min + 1 }, (_, index) => min + index);
  const levels = Array.from({ length: settings.warmupProblems }, () =>
    random.weighted(allLevels, (level) => LEVEL_FALLOFF ** level),
  );
  const examples = (await verifier.examples(seed, levels)).flatMap(({ context, problem }) => [
    { message: context.prompt, reply: problem.proposal },
    { message: problem.prompt, reply: problem.solution },
  ]);
  return policy.imitate(await policy.encodeExamples(examples), {
    learningRate: settings.warmupLearningRate * cosineSchedule(step, settings.warmupSteps),
    maxGradNorm: settings.maxGradNorm,
    weightDecay: settings.weightDecay,
  });
}
