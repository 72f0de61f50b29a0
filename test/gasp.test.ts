import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { azrReward } from "../src/methods/azr.ts";
import { gaspReward } from "../src/methods/gasp.ts";
import { whitenedAdvantages } from "../src/rl/advantages.ts";
import { mean, passAtK, standardDeviation, sum } from "../src/rl/statistics.ts";
import { defaultsFor } from "../src/run/settings.ts";
import { EXPORTERS } from "../src/store/exports.ts";
import { range } from "./support/reference.ts";
import { openDomain } from "./support/run.ts";

const domains = { code: await openDomain("code"), optimize: await openDomain("optimize") };
const { engine, verifier, run } = domains.code;
const SMALL = {
  steps: 2,
  problems: 24,
  solverProblems: 12,
  evalProblems: 2,
  evalSamples: 2,
  goalpostSamples: 1,
};
const ofKind = (steps, kind) =>
  steps.flatMap(({ groups }) => groups.filter((group) => group.kind === kind));

test("the rewards are the papers'", () => {
  const table = (reward) => range(9).map((right) => Number(reward(right / 8).toFixed(4)));
  expect(table((p) => gaspReward("lemma", p))).toEqual([
    -0.5, -0.5, -0.5, 0.7242, 1, 0.7242, -0.5, -0.5, -0.5,
  ]);
  expect(table((p) => gaspReward("lift", p))).toEqual([
    -0.5, 0.9701, 0.4845, 0.1409, 0.0252, -0.5, -0.5, -0.5, -0.5,
  ]);
  expect(table(azrReward)).toEqual([-0.5, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125, -0.5]);
  expect([3 / 10, 7 / 10].map((p) => gaspReward("lemma", p) > 0)).toEqual([true, true]);
  expect(gaspReward("lift", 1 / 10)).toBeCloseTo(1);
});

test("whitened advantages have mean 0 and deviation 1 over tokens", () => {
  const rollout = fc.record({
    reward: fc.constantFrom(-1, -0.5, 1),
    tokens: fc.integer({ min: 1, max: 30 }),
  });
  fc.assert(
    fc.property(fc.array(rollout, { minLength: 1 }), (batch) => {
      const byToken = whitenedAdvantages(batch).flatMap((value, at) =>
        Array(batch[at].tokens).fill(value),
      );
      expect(mean(byToken)).toBeCloseTo(0);
      expect(standardDeviation(byToken)).toBeCloseTo(
        Number(new Set(batch.map(({ reward }) => reward)).size > 1),
      );
    }),
    { seed: 1 },
  );
});

test("pass@k is 1 - C(n - c, k) / C(n, k)", () => {
  expect([passAtK(10, 0, 10), passAtK(10, 3, 8), passAtK(10, 3, 10)]).toEqual([0, 1, 1]);
  expect(passAtK(10, 3, 1)).toBeCloseTo(0.3);
  expect(passAtK(10, 3, 2)).toBeCloseTo(1 - 21 / 45);
});

describe("GASP", async () => {
  const accumulate = vi.spyOn(engine, "accumulate");
  const steps = await run({ ...SMALL, preset: "gasp", steps: 3 });
  const trained = accumulate.mock.calls.flatMap(([{ sequences }]) => sequences);
  accumulate.mockRestore();
  const goalposts = steps[0].goalposts.problems;
  const chains = ofKind(steps, "chain");
  const promptsFor = (run, way) =>
    ofKind(run, "proposals").flatMap(({ prompt }) => (prompt.includes(way) ? prompt : []));
  const quotes = (text) =>
    goalposts.some(({ key, prompt }) => text.includes(key) || text.includes(prompt));

  test("no goalpost text reaches a lift's prompt or the solver's training", async () => {
    const [lemmas, lifts] = [promptsFor(steps, "easier"), promptsFor(steps, "harder")];
    expect(lemmas.every(quotes)).toBe(true);
    expect(lifts.length).toBeGreaterThan(0);
    expect(lifts.filter(quotes)).toEqual([]);
    // Of all that the engine was given to train on, only the lemmas' prompts hold a goalpost.
    const tokens = await Promise.all(
      goalposts.flatMap(({ key, prompt }) => [key, prompt].map((text) => engine.encodeText(text))),
    );
    const holding = trained.filter(({ prompt, completion }) =>
      tokens.some((own) => `,${prompt},${completion},`.includes(`,${own},`)),
    );
    const encoded = await engine.encodeChats(lemmas.map((content) => [{ role: "user", content }]));
    expect(holding.map(({ prompt }) => prompt)).toEqual(encoded);
    expect(trained.length).toBe(
      ofKind(steps, "proposals").length + ofKind(steps, "attempts").length,
    );
    const exported = await EXPORTERS.rollouts({ steps }).text();
    const learner = exported
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ role }) => role === "learner");
    expect(learner.filter(({ prompt }) => quotes(prompt[0].content))).toEqual([]);
  });

  test("a teacher that copies its goalpost gets nothing into the buffer", async () => {
    const sample = engine.sample.bind(engine);
    const copying = vi
      .spyOn(engine, "sample")
      .mockImplementationOnce(sample)
      .mockImplementation(async (request) =>
        (await sample(request)).map((group) =>
          request.count > 1
            ? group
            : [{ ...group[0], text: goalposts[0].proposal, finished: true }],
        ),
      );
    const [, step] = await run({ ...SMALL, preset: "gasp", steps: 1 }).finally(() =>
      copying.mockRestore(),
    );
    expect(ofKind([step], "chain").map(({ lemma }) => lemma.valid)).toEqual(Array(12).fill(false));
    expect(step.buffer).toEqual([]);
  });

  test("a lift builds on a kept lemma and keeps its axis, and only what is in its band is kept", () => {
    const prompts = new Map(
      ofKind(steps, "proposals").map(({ prompt, proposals: [one] }) => [one, prompt]),
    );
    for (const { lemma, lifts, axis, goalpost } of chains) {
      expect(prompts.get(lemma)).toContain(goalposts[goalpost].proposal);
      expect(prompts.get(lemma)).toContain(`fewer ${axis}`);
      expect(lifts.length > 0).toBe(Boolean(lemma.kept));
      for (const lift of lifts)
        expect(prompts.get(lift)).toContain(
          `${lemma.text}\nMake a harder problem on its theme, with more ${axis}`,
        );
      for (const [stage, one] of [["lemma", lemma], ...lifts.map((lift) => ["lift", lift])]) {
        expect(one.reward).toBe(
          one.valid ? (one.reason ? -0.5 : gaspReward(stage, one.passRate)) : -1,
        );
        expect(Boolean(one.kept)).toBe(one.reward > 0);
      }
    }
    expect(new Set(chains.map(({ axis }) => axis)).size).toBe(2);
    const kept = chains.flatMap(({ lemma, lifts }) => [lemma, ...lifts]).filter((one) => one.kept);
    expect(
      steps
        .at(-1)
        .buffer.map(({ proposal }) => proposal)
        .sort(),
    ).toEqual(kept.map(({ text }) => text).sort());
  });

  test("the diversity filter rejects what is too alike", async () => {
    const strict = await run({ ...SMALL, preset: "gasp", maxSimilarity: 0.01 });
    expect(strict.at(-1).buffer).toEqual([]);
    expect(ofKind(strict, "chain").some(({ lemma }) => /too like/.test(lemma.reason))).toBe(true);
  });

  test("each variant changes what it says", async () => {
    const variant = (preset) => run({ ...SMALL, preset, steps: 1, realProblems: 40 });
    const seeing = promptsFor(await variant("gasp/lift-sees-goalpost"), "harder");
    expect(seeing.length && seeing.every(quotes)).toBe(true);
    const single = await variant("gasp/single-step");
    expect([promptsFor(single, "easier").length, promptsFor(single, "harder").length]).toEqual([
      24, 0,
    ]);
    const real = (await verifier.realSet(40)).map(({ proposal }) => proposal);
    for (const [preset, others] of [
      ["gasp/real-data", 12],
      ["real-data", 0],
    ]) {
      const attempted = ofKind(await variant(preset), "attempts").map(({ proposal }) => proposal);
      expect(attempted.map((one) => real.includes(one))).toEqual([
        ...Array(others).fill(false),
        ...Array(12).fill(true),
      ]);
      expect(attempted.filter(quotes)).toEqual([]);
    }
  });
});

test("AZR whitens each task and role apart, and keeps every valid problem in its task's buffer", async () => {
  const [, first, second] = await run({ ...SMALL, preset: "azr", solverProblems: 48 });
  const taskOf = ({ prompt }) =>
    /problem of (\w+)/.exec(prompt)?.[1] ??
    (prompt.startsWith("Write")
      ? "induction"
      : /Write a call/.test(prompt)
        ? "abduction"
        : "deduction");
  const batches = Map.groupBy(
    [...ofKind([second], "proposals"), ...ofKind([second], "attempts")],
    (group) => `${group.kind} ${taskOf(group)}`,
  );
  expect([...batches.values()].map(({ length }) => length)).toEqual([8, 8, 8, 16, 16, 16]);
  for (const groups of batches.values()) {
    const samples = groups.flatMap((group) => group.proposals ?? group.attempts);
    const lengths = await engine.encodeReplies(samples.map(({ text }) => text));
    const byToken = samples.flatMap(({ advantage }, at) => lengths[at].map(() => advantage));
    expect([mean(byToken), standardDeviation(byToken)]).toEqual([
      expect.closeTo(0),
      expect.closeTo(1),
    ]);
  }
  const valid = ofKind([first], "proposals").filter(({ proposals: [one] }) => one.valid);
  expect(first.buffer.map(({ task, proposal }) => [task, proposal])).toEqual(
    valid.map((group) => [taskOf(group), group.proposals[0].text]),
  );
  for (const group of ofKind([second], "proposals")) {
    const own = first.buffer.filter(
      ({ task, proposal }) => task === taskOf(group) && group.prompt.includes(`${proposal}\n`),
    );
    expect(own.length).toBe(
      Math.min(6, first.buffer.filter(({ task }) => task === taskOf(group)).length),
    );
  }
});

test("the search keeps only what no filter solves, and leaves the run's own adapter alone", async () => {
  const search = {
    preset: "gasp",
    steps: 0,
    evalProblems: 1,
    evalSamples: 0,
    realProblems: 12,
    solverProblems: 6,
    problems: 6,
    goalpostSteps: 1,
    goalpostSeeds: 2,
  };
  const grade = vi.spyOn(Object.getPrototypeOf(verifier), "grade");
  const [found] = await run({ ...search, goalposts: "search", goalpostSamples: 32 });
  const sifted = await Promise.all(
    grade.mock.calls.map(async ([problems, answers], call) =>
      answers[0]?.length === 32
        ? (await grade.mock.results[call].value).flatMap((verdicts, at) =>
            verdicts.some(({ correct }) => correct) ? problems[at].key : [],
          )
        : undefined,
    ),
  );
  grade.mockRestore();
  // The start, two seeds, AZR, the run on what is left, and then step 0's own measurement.
  const filters = sifted.filter(Boolean).slice(0, -1);
  expect(filters).toHaveLength(5);
  const real = (await verifier.realSet(12)).map(({ key }) => key);
  const { left, problems } = found.goalposts;
  expect(filters.flat().length).toBeGreaterThan(0);
  expect(problems.map(({ key }) => key)).toEqual(
    real.filter((key) => !filters.flat().includes(key)),
  );
  expect(left).toEqual([0, 3, 4, 5].map((done) => 12 - filters.slice(0, done).flat().length));
  const [plain] = await run({ ...search, goalpostSamples: 1 });
  expect(found.adapters.policy).toEqual(plain.adapters.policy);
  expect(found.row.tokens).toBe(0);
});

test("the shipped goalposts went through all three filters, and their answers are right", async () => {
  const [{ goalposts }] = await run({ ...SMALL, preset: "gasp", steps: 0 });
  const { left, problems } = goalposts;
  expect(left).toEqual([
    defaultsFor({}).realProblems,
    expect.any(Number),
    expect.any(Number),
    problems.length,
  ]);
  expect(await verifier.realSet(left[0])).toEqual(expect.arrayContaining(problems));
  const verdicts = await verifier.grade(
    problems,
    problems.map(({ solution }) => [solution]),
  );
  expect(verdicts.flat().every(({ correct }) => correct)).toBe(true);
});

test.each([
  ["gasp", "optimize"],
  ["azr", "optimize"],
  ["real-data", "optimize"],
  ["stretch", "code"],
])("%s takes a step on %s, and counts every token", async (preset, name) => {
  const domain = domains[name];
  const problems = await domain.verifier.realSet(2);
  const inputs = { goalposts: { domain: name, source: "", left: [2], problems } };
  const given = preset === "gasp" ? { goalpostFile: "given.json" } : {};
  const choices = {
    ...SMALL,
    ...given,
    preset,
    steps: 1,
    problems: 6,
    solverProblems: 4,
    warmupSteps: 3,
    realProblems: 6,
  };
  const [, { groups, row }] = await domain.run(choices, preset === "gasp" ? inputs : {});
  const sampled = groups.filter(({ kind }) => ["proposals", "probes", "attempts"].includes(kind));
  expect(sampled[0].kind).toBeDefined();
  expect("scaffolder/valid" in row).toBe(preset !== "real-data");
  const texts = sampled
    .flatMap((group) => group.proposals ?? group.attempts)
    .map(({ text }) => text);
  const shown = sum((await domain.engine.encodeReplies(texts)).map(({ length }) => length));
  expect(Math.abs(row.tokens / shown - 1)).toBeLessThan(0.05);
});
