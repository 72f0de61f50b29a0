import { describe, expect, test } from "vitest";
import { Policy, sequenceOf } from "../src/methods/policy.ts";
import { PRESETS } from "../src/methods/presets.ts";
import { describeProposals } from "../src/methods/propose.ts";
import { scoreProposal } from "../src/methods/stretch.ts";
import { mean, sum } from "../src/rl/statistics.ts";
import { diagnose } from "../src/run/health.ts";
import { isFinished, lastStep } from "../src/run/progress.ts";
import { defaultsFor, resolveSettings } from "../src/run/settings.ts";
import { presetsFor } from "../src/sweep/plan.ts";
import { gpu, largestGap } from "./support/gpu.ts";
import { range } from "./support/reference.ts";
import { openDomain } from "./support/run.ts";

const { engine, verifier, run } = await openDomain("optimize");

test("on a pretrained model, every preset has the same warm-up", () => {
  const warmUps = Object.keys(PRESETS).map(
    (preset) => defaultsFor({ preset, model: "a/b" }).warmupSteps,
  );
  expect(new Set(warmUps).size).toBe(1);
});

describe("presets", () => {
  const BOTH = ["proposals", "attempts"];
  const SMALL = { steps: 1, problems: 4, attempts: 6, evalProblems: 1, replayBatches: 1 };
  // The groups of a step, and whether it changes the Scaffolder's own adapter.
  const EXPECTED = {
    "stretch/paper": [["proposals", "probes", "attempts"]],
    "stretch/separate-loras": [BOTH, true],
    "stretch/frozen-scaffolder": [BOTH, false],
    "fixed/easy": [["attempts"]],
    "fixed/uniform": [["attempts"]],
    "fixed/hard": [["attempts"]],
  };

  test.each(presetsFor({}))("%s takes its kind of step, and counts every token", async (preset) => {
    const warmupSteps = Math.min(defaultsFor({ preset }).warmupSteps, 1);
    const [before, after] = await run({ ...SMALL, preset, warmupSteps });
    const groups = after.groups.filter(({ kind }) => kind !== "evaluation");
    const changed = (name) =>
      after.adapters[name] &&
      !Buffer.from(after.adapters[name].weights).equals(before.adapters[name].weights);
    const [kinds, scaffolderChanges] = EXPECTED[preset] ?? [BOTH];
    expect([...new Set(groups.map(({ kind }) => kind))]).toEqual(kinds);
    expect(changed("scaffolder")).toBe(scaffolderChanges);
    // The Learner's adapter changes exactly when something that it sampled carried a signal.
    const own =
      defaultsFor({ preset }).scaffolder === "shared"
        ? groups.flatMap(({ proposals = [] }) => proposals)
        : [];
    const sampled = [...own, ...groups.flatMap(({ attempts = [] }) => attempts)];
    const steered = own.some(({ endWeight }) => endWeight);
    expect(changed("policy")).toBe(steered || sampled.some(({ advantage }) => advantage));
    const texts = groups
      .flatMap((group) => group.proposals ?? group.attempts)
      .map(({ text }) => text);
    const shown = sum((await engine.encodeReplies(texts)).map(({ length }) => length));
    // The paper's second round of proposals is logged only as the problems that came of it.
    if (preset === "stretch/paper") expect(after.row.tokens).toBeGreaterThan(shown);
    else expect(after.row.tokens).toBe(shown);
    expect(after.row["sampling/logp_difference"] ?? 0).toBeLessThan(1e-4);
    expect("replay/loss" in after.row).toBe(
      defaultsFor({ preset }).replayEvery === 1 && after.replay.length > 0,
    );
  });

  test("a control differs from the default only in who writes the problems", () => {
    for (const preset of ["fixed/easy", "fixed/hard", "fixed/uniform"]) {
      expect({
        ...defaultsFor({ preset }),
        preset: "stretch",
        problemSource: "scaffolder",
      }).toEqual(defaultsFor({}));
    }
  });
});

describe("the Scaffolder's signal", () => {
  const score = (passRate, alike, choices) =>
    scoreProposal({ passRate, alike, headroom: 5 }, resolveSettings({ steering: 2, ...choices }));

  test("follows the pass rate, the repetition penalty and the binary ablation", () => {
    expect(score(0.75, 1)).toEqual({ reward: 0.75, endWeight: -0.5 });
    expect(score(0.25, 3)).toEqual({ reward: 0.25, endWeight: 0.5 });
    expect(score(0.25, 3, { preset: "stretch/paper", steering: 0 }).reward).toBe(0.75);
    expect([0, 0.125, 1].map((rate) => score(rate, 1, { binaryReward: true }))).toEqual([
      { reward: 0, endWeight: 1 },
      { reward: 1, endWeight: 0 },
      { reward: 0, endWeight: -1 },
    ]);
  });

  test.each([
    [1, -1],
    [0, 1],
  ])("at a pass rate of %d, the chance of ending moves by the sign %d", async (passRate, sign) => {
    await engine.createAdapter("steered", { rank: 16, alpha: 32 }, [0]);
    const policy = new Policy(engine, "steered");
    const [{ prompt }] = await verifier.contexts([0], 1);
    const sampling = { count: 4, temperature: 1, maxTokens: 160, seed: [0] };
    const [rollouts] = await policy.sample([prompt], sampling);
    const { reward, endWeight } = score(passRate, 1);
    await policy.reinforce([rollouts], [rollouts.map(() => reward)], sampling, {
      ends: rollouts.map(() => endWeight),
    });
    await policy.update({ learningRate: 6e-4, maxGradNorm: 1, weightDecay: 0 });
    const now = await engine.score({
      adapter: "steered",
      sequences: rollouts.map(sequenceOf),
      temperature: 1,
    });
    expect(
      sign * mean(rollouts.map(({ logprobs }, at) => now[at].at(-1) - logprobs.at(-1))),
    ).toBeGreaterThan(0.01);
  });
});

test("a budget of tokens ends a run at the first step that reaches it", () => {
  const settings = resolveSettings({ steps: 3, tokens: 1000 });
  const after = (taken) => ({ step: taken + 1, tokens: 150 * taken });
  expect(range(8).map((taken) => isFinished(after(taken), settings))).toEqual([
    ...Array(7).fill(false),
    true,
  ]);
  expect(lastStep(after(2), settings)).toBe(7);
  expect(isFinished(after(0), { ...settings, steps: 0 })).toBe(false);
});

describe("guards", () => {
  const HEALTHY = {
    "scaffolder/valid": 0.9,
    "scaffolder/guessable": 0,
    "scaffolder/distinct": 1,
    "scaffolder/templates": 0.95,
    "learner/dropped": 0.02,
    reward: 0.5,
  };
  const titles = (rowAt, length = 11) =>
    diagnose(
      range(length).map((step) => ({ step, ...HEALTHY, ...rowAt(step) })),
      resolveSettings({}),
    ).map(({ title }) => title);

  test.each([
    [{ "scaffolder/valid": 0.3 }, /invalid problems/],
    [{ "scaffolder/guessable": 0.4 }, /can be guessed/],
    [{ "scaffolder/distinct": 0.4 }, /repeats itself/],
    [{ "scaffolder/templates": 0.25 }, /few templates/],
    [{ "learner/dropped": 0.4 }, /drops constraints/],
    [{ reward: 0.97 }, /too easy/],
    [{ reward: 0.02 }, /too hard/],
  ])("%j is named, but not for one bad step or before ten steps", (bad, title) => {
    expect(titles(() => bad)).toEqual([expect.stringMatching(title)]);
    expect(titles((step) => step === 10 && bad)).toEqual([]);
    expect(titles(() => bad, 10)).toEqual([]);
  });

  test("a fall in held-out accuracy is named", () => {
    expect(titles((step) => ({ "eval/accuracy": [0.2, 0.6, 0.4][step] }), 3)).toEqual([
      "The Learner is forgetting.",
    ]);
  });

  test("duplicates, templates and guessable problems are told apart", async () => {
    const [context] = await verifier.contexts([0], 1);
    const {
      variables: [a, b],
      unit,
    } = context.data;
    const validations = await verifier.validate(context, [
      `The ${a} must be at most 9 ${unit}.`,
      `The ${a} must be 9 ${unit} or less.`,
      `The ${b} must be at most 7 ${unit}.`,
      `The ${b} must be at most 8 ${unit}.`,
      `The ${b} must be at most 500 ${unit}.`,
    ]);
    expect(
      describeProposals(
        validations,
        validations.flatMap(({ problem }) => problem ?? []),
      ),
    ).toMatchObject({
      valid: 0.8,
      guessable: 0.2,
      distinct: 0.75,
      templates: 0.5,
    });
  });

  test("a Scaffolder that is made to repeat itself is caught in a real run", async () => {
    const choices = {
      steps: 10,
      problems: 4,
      attempts: 2,
      evalProblems: 1,
      replayEvery: 0,
      proposalMinP: 0.999,
      steering: 0,
    };
    const rows = (await run(choices)).map(({ row }) => row);
    expect(diagnose(rows, resolveSettings(choices)).map(({ title }) => title)).toContain(
      "The Scaffolder repeats itself.",
    );
  });
});

describe("a step", () => {
  const SMALL = { steps: 1, evalProblems: 1, replayEvery: 0 };
  const isSame = (name, [before, after]) =>
    Buffer.from(after.adapters[name].weights).equals(before.adapters[name].weights);

  test("records how its update moved one group's tokens", async () => {
    const [before, after] = await run(SMALL);
    const watched = after.groups.filter(({ attempts }) =>
      attempts?.some(({ movement }) => movement),
    );
    expect(watched.length).toBe(1);
    const [{ prompt, attempts }] = watched;
    const policy = new Policy(engine, "checked");
    const sequences = await policy.encodeExamples(
      attempts.map(({ text }) => ({ message: prompt, reply: text })),
    );
    for (const [when, { adapters }] of Object.entries({ before, after })) {
      await engine.restore("checked", adapters.policy);
      const scored = await policy.score(sequences, { temperature: 1.5, minP: 0.003 });
      const recorded = attempts.flatMap(({ movement }) => movement[when]);
      expect(
        largestGap(
          recorded,
          scored.flat().map((value) => Math.min(1, Math.exp(value))),
        ),
      ).toBeLessThan(1e-3);
    }
    expect(
      attempts.map(({ movement }) => [movement.tokens.slice(0, -1).join(""), movement.reward]),
    ).toEqual(attempts.map(({ text, correct }) => [text, Number(correct)]));
  });

  test.each([
    ["learner", [true, false]],
    ["scaffolder", [false, true]],
  ])("leaves a frozen %s as it was, and trains the other role", async (role, expected) => {
    const steps = await run({ ...SMALL, replayEvery: 1, [role]: "frozen" });
    expect([isSame("policy", steps), isSame("scaffolder", steps)]).toEqual(expected);
  });
});

test("GPU memory does not grow from step 5 to step 200", async () => {
  const live = [];
  const bargain = await openDomain("bargain");
  // Problems of one level stay as long as they were.
  const choices = {
    preset: "fixed/easy",
    steps: 200,
    problems: 2,
    attempts: 2,
    evalProblems: 2,
    evalEvery: 100,
    replayBatches: 1,
    replayBatchSize: 1,
  };
  await bargain.run(choices, undefined, () => live.push(gpu.liveBytes));
  expect([live.length, live[200] / live[5] < 1.25, live[200]]).toEqual([201, true, live[100]]);
});
