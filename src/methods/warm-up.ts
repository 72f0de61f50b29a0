import { readTranscript } from "../domains/dialogue.ts";
import { drawLevels } from "../domains/levels.ts";
import { Random } from "../rl/random.ts";
import { SCHEDULES } from "../rl/schedule.ts";
import { exampleBriefs, fitted, messageOf, WAYS } from "./briefs.ts";
import { type Activity, study } from "./method.ts";
import { isRelative, teachesScaffolder } from "./settings.ts";
import { startingSkills } from "./skills/library.ts";
import { skillLesson } from "./skills/prompt.ts";
import { type Step, seedFor } from "./step.ts";

/**
 * Each level is this much rarer than the one below, which leaves the long problems to self-play.
 */
const LEVEL_FALLOFF = 0.6;
/** Problems among which a skill's examples are looked for. */
const POOL = 24;

/**
 * One supervised update on the generator's examples, which teaches a pretrained model the domain's
 * formats. Returns the loss.
 */
export async function* warmUpStep(at: Step): Activity<number> {
  const { step, settings, players, verifier } = at;
  yield { type: "phase", phase: "warm-up" };
  const seed = seedFor(at, "warm-up");
  const random = new Random(...seed);
  const info = await verifier.info();
  const draw = (count: number) => drawLevels(random, info.axes[0], count, LEVEL_FALLOFF);
  const levels = draw(settings.warmupProblems);
  const taught = {
    scaffolder: teachesScaffolder(settings),
    learner: settings.warmupLearner,
  };
  const plain = await verifier.examples(seed, levels);
  const posed = plain.map(({ context, problem }) => ({
    message: context.prompt,
    reply: problem.proposal,
  }));
  // Every other step keeps one plain prompt, which is what AZR and exploration start from.
  const kept = step % 2;
  if (isRelative(settings.method))
    posed.splice(kept, Infinity, ...(await briefedExamples(at, levels.slice(kept))));
  if (settings.method === "skill-sp") {
    const pool = await verifier.examples([...seed, "pool"], draw(POOL));
    const lessons = plain
      .slice(kept)
      .map((model) => skillLesson(random, model, pool, startingSkills(info)));
    posed.splice(kept, Infinity, ...lessons);
  }
  const texts = plain
    .flatMap(({ problem }, index) => [
      { role: "scaffolder" as const, ...posed[index] },
      { role: "learner" as const, message: problem.prompt, reply: problem.solution },
    ])
    .filter(({ role }) => taught[role]);
  const sequences = await players.learner.encodeExamples(texts);
  const examples = await Promise.all(
    texts.map(async ({ role, message, reply }, index) => ({
      role,
      ...(info.turns && role === "learner"
        ? await players.learner.encodeDialogue(message, readTranscript(reply))
        : sequences[index]),
    })),
  );
  return study(players, examples, {
    learningRate: settings.warmupLearningRate * SCHEDULES.cosine(step, settings.warmupSteps),
    maxGradNorm: settings.maxGradNorm,
    weightDecay: settings.weightDecay,
  });
}

/** GASP and its baselines all get every kind of brief, or one of them would start behind. */
async function briefedExamples(at: Step, levels: number[]) {
  const { step, settings, players, verifier } = at;
  if (!levels.length) return [];
  const wanted = { way: WAYS[step % WAYS.length], levels, mostShown: settings.shownProblems };
  const examples = await exampleBriefs(verifier, seedFor(at, "warm-up"), wanted);
  const briefs = await fitted(
    examples.map(({ brief }) => brief),
    players.scaffolder,
    settings.maxProposalTokens,
  );
  return briefs.map((brief, index) => ({
    message: messageOf(brief),
    reply: examples[index].reply,
  }));
}
