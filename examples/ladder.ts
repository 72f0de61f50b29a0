// A new method, with no Scaffolder: each step finds the lowest level that the Learner has not
// mastered, and trains there on the domain's generator.
//   node ladder.ts runs/ladder 60
import {
  type Activity,
  answering,
  attempt,
  keepAnswer,
  type Problem,
  replay,
  type Step,
  seedFor,
  solve,
  train,
  updateLearner,
} from "stretchlab";

const PROBES = 4;
const MASTERED = 0.75;

/** All chance comes from the seed, the step and a purpose, so a resumed run repeats an unbroken one. */
async function problemsAt(at: Step, purpose: string, levels: number[]): Promise<Problem[]> {
  const examples = await at.verifier.examples(seedFor(at, purpose), levels);
  return examples.map(({ problem }) => problem);
}

/** Climbs from the bottom, so that no tokens go to levels far out of reach. */
async function* findRung(at: Step): Activity<number> {
  yield { type: "phase", phase: "probe" };
  const [{ min, max }] = (await at.verifier.info()).axes;
  const players = { policy: at.players.learner, verifier: at.verifier };
  for (let level = min; level < max; level++) {
    const purpose = `probe ${level}`;
    const problems = await problemsAt(at, purpose, Array(PROBES).fill(level));
    const sampling = { ...answering(at, "probes", purpose), count: 1 };
    const probed = await solve(players, "probes", problems, sampling);
    // Groups are stored, and the page shows them.
    yield { type: "groups", groups: probed.map(({ group }) => group) };
    if (probed.filter(({ passRate }) => passRate).length < MASTERED * PROBES) return level;
  }
  return max;
}

async function* ladderStep(at: Step): Activity {
  const rung = yield* findRung(at);
  const problems = await problemsAt(at, "lesson", Array(at.settings.problems).fill(rung));
  const attempted = yield* attempt(at, problems);
  // A problem that is too long for the model has no rollouts.
  const solved = attempted.filter(({ rollouts }) => rollouts.length);

  const rewards = solved.map(({ group }) => group.attempts.map(({ correct }) => Number(correct)));
  const metrics = yield* updateLearner(at, solved, rewards);
  for (const [index, one] of solved.entries()) {
    if (one.passRate < MASTERED) keepAnswer(at, one, rewards[index].indexOf(1));
  }
  yield { type: "groups", groups: solved.map(({ group }) => group) };
  yield { type: "metrics", metrics: { ...metrics, "ladder/rung": rung } };
  yield* replay(at);
}

// Evaluation, checkpoints and the run's folder come from `train`.
const [out = "runs/ladder", steps = "60"] = process.argv.slice(2);
const rows = await train({
  out,
  method: { name: "ladder", step: ladderStep },
  settings: { domain: "optimize", steps: Number(steps), evalProblems: 100 },
  log: console.error,
});
const [first, last] = [rows[0], rows[rows.length - 1]];
console.log(
  `Accuracy went from ${first["eval/accuracy"]} to ${last["eval/accuracy"]}, at rung ${last["ladder/rung"]}.`,
);
