import { Random } from "../rl/random.ts";
import { SCHEDULES } from "../rl/schedule.ts";
import { type Activity, type StepContext, study } from "./method.ts";
import type { MethodSettings } from "./settings.ts";

/**
 * Each level is this much rarer than the one below, which leaves the long problems to self-play.
 */
const LEVEL_FALLOFF = 0.6;

/**
 * One supervised update on the generator's examples, which teaches a pretrained model the domain's
 * formats. Returns the loss.
 */
export async function* warmUpStep({
  step,
  settings,
  players,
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
  const taught = {
    scaffolder: settings.scaffolder !== "untrained",
    learner: settings.warmupLearner,
  };
  const texts = (await verifier.examples(seed, levels))
    .flatMap(({ context, problem }) => [
      { role: "scaffolder" as const, message: context.prompt, reply: problem.proposal },
      { role: "learner" as const, message: problem.prompt, reply: problem.solution },
    ])
    .filter(({ role }) => taught[role]);
  const sequences = await players.learner.encodeExamples(texts);
  const examples = texts.map(({ role }, index) => ({ role, ...sequences[index] }));
  return study(players, examples, {
    learningRate: settings.warmupLearningRate * SCHEDULES.cosine(step, settings.warmupSteps),
    maxGradNorm: settings.maxGradNorm,
    weightDecay: settings.weightDecay,
  });
}
