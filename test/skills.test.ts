import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { DOMAIN_NAMES } from "../src/domains/names.ts";
import { breach } from "../src/domains/skill.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";
import { Policy } from "../src/methods/policy.ts";
import { challengerReward } from "../src/methods/r-zero.ts";
import { methodSettings } from "../src/methods/settings.ts";
import { boundaryReward, curriculumOf } from "../src/methods/skill-sp.ts";
import { ADVICE, induce, refine, retire, skillsByTrait } from "../src/methods/skills/controller.ts";
import { breadthOf, isRetired, newSkill, weightOf } from "../src/methods/skills/library.ts";
import { skillMessage } from "../src/methods/skills/prompt.ts";
import { bleuShares, bleuTable, greedyShares } from "../src/rl/overlap.ts";
import { mean, share } from "../src/rl/statistics.ts";
import { resolveSettings } from "../src/run/settings.ts";
import { checkSkills } from "../src/run/skills.ts";
import { range } from "./support/reference.ts";
import { openDomain } from "./support/run.ts";

const domains = {};
for (const name of DOMAIN_NAMES) domains[name] = await openDomain(name);
const { engine, verifier, run } = domains.tools;
const SMALL = { preset: "skill-sp", steps: 2, problems: 32, evalProblems: 2 };
const ofKind = (steps, kind) =>
  steps.flatMap(({ groups }) => groups.filter((group) => group.kind === kind));

const skill = (name, more = {}) => ({
  ...newSkill({ name, description: name, levels: [2, 3], traits: [], hints: [], examples: [] }),
  ...more,
});
const counted = (attempts, verified = 0, consistent = 0, frontier = 0, accepted = 0) => ({
  counts: { attempts, verified, consistent, frontier, accepted },
});

test("the rewards and the routing weights are the papers'", () => {
  expect(range(9).map((right) => boundaryReward(right / 8))).toEqual([
    0, 0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25, 0,
  ]);
  expect([0.25, 0.5, 1].map(challengerReward)).toEqual([0.25, 0.5, 0]);
  expect(weightOf(skill("new"))).toBe(1);
  expect(weightOf(skill("good", counted(8, 8, 6, 4)))).toBeCloseTo(
    (10 / 24 + 8 / 48 + 6 / 48) * (1 + 1 / Math.E),
  );
  expect(weightOf(skill("barren", counted(400)))).toBeCloseTo(0.25);
  const { active, effective } = breadthOf(
    [2, 1, 1, 0].map((used) => skill("a", counted(9, 0, 0, 0, used))),
  );
  expect([active, effective]).toEqual([3, expect.closeTo(2 ** 1.5)]);
});

const bleu = (text, reference) => bleuTable([text, reference])[1][0];

test("BLEU's clusters are those of merging the closest two, again and again", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "c"), { maxLength: 9 })
    .map((words) => words.join(" "));
  const property = fc.property(fc.array(text, { maxLength: 14, size: "max" }), (texts) => {
    const clusters = texts.map((_, index) => [index]);
    const apart = (one, other) =>
      mean(
        one.flatMap((a) =>
          other.map((b) => 1 - bleu(texts[Math.min(a, b)], texts[Math.max(a, b)])),
        ),
      );
    for (;;) {
      const pairs = clusters.flatMap((later, at) =>
        clusters.slice(0, at).map((earlier) => ({ at, earlier, distance: apart(earlier, later) })),
      );
      const closest = pairs.find(({ distance }) =>
        pairs.every((other) => distance < other.distance + 1e-12),
      );
      if (!(closest?.distance < 0.7)) break;
      closest.earlier.push(...clusters.splice(closest.at, 1)[0]);
    }
    expect(bleuShares(texts, 0.7)).toEqual(
      texts.map((_, index) => clusters.find((one) => one.includes(index)).length / texts.length),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("BLEU and both kinds of cluster", () => {
  expect([bleu("a b c d e", "a b c d e"), bleu("x y", "a b"), bleu("", "a")]).toEqual([1, 0, 0]);
  // Precisions of 3/4, 2/3, 1/2 and a smoothed 0.1/1, and a reference of five words.
  expect(bleu("a b c x", "a b c d e")).toBeCloseTo(0.025 ** 0.25 * Math.exp(-0.25));
  const long = "a b c d e f g h i j";
  expect(bleuShares([`${long} k`, "p q r s", `${long} l`, `${long} m`], 0.5)).toEqual([
    0.75, 0.25, 0.75, 0.75,
  ]);
  expect(
    greedyShares(
      ["abc", "abd", "bde", "xyz"].map((one) => new Set(one)),
      0.5,
    ),
  ).toEqual([0.5, 0.5, 0.25, 0.25]);
});

test("the curriculum takes each stream's best frontier problems, once each", () => {
  const probed = {};
  const one = (name, reward, more = {}) => ({
    name,
    skill: name.startsWith("s") || undefined,
    probed: more.probed ?? {},
    proposal: { valid: true, passRate: 0.5, reward, ...more },
  });
  const all = [
    one("s1", 0.9, { probed }),
    one("s1 again", 0.85, { probed }),
    one("s2", 0.8),
    one("s3", 0.7),
    one("s easy", 1, { passRate: 0.8 }),
    one("e outvoted", 1, { valid: false }),
    one("e1", 0.1),
  ];
  const names = (size) => curriculumOf(all, size).map(({ name }) => name);
  expect([names(2), names(9)]).toEqual([
    ["s1", "e1"],
    ["s1", "e1", "s2", "s3"],
  ]);
});

describe("the controller", () => {
  const tried = (name, recent) => skill(name, { ...counted(recent.length), recent });

  test("retires what has grown too easy, after 8 attempts, and never the last skill", () => {
    const library = [
      tried("easy", [1, 1, 1, 1, 1, 0.7, 0.7, 0.7]),
      tried("young", Array(7).fill(1)),
      tried("uneven", [1, 1, 1, 1, 1, 0, 0, 0]),
      tried("seldom-valid", [1, 1, ...Array(6).fill(null)]),
    ];
    expect([retire(library, 5), library.map(isRetired)]).toEqual([1, [true, false, false, false]]);
    expect(retire([tried("last", Array(8).fill(1))], 5)).toBe(0);
  });

  test("refines a skill from its failures, and takes the advice back once it works", () => {
    const hard = { ...tried("hard", Array(8).fill(0)), hints: ["Mine."] };
    const broken = tried("broken", Array(8).fill(null));
    const axis = { min: 1, max: 5 };
    expect([3, 4].map((step) => refine([hard, broken], step, axis).length)).toEqual([2, 0]);
    expect([hard.levels, hard.hints, broken.hints]).toEqual([
      [1, 3],
      ["Mine.", ADVICE.too_hard],
      [ADVICE.broken],
    ]);
    Object.assign(hard, counted(16), { recent: Array(8).fill(0.5) });
    refine([hard], 5, axis);
    expect(hard.hints).toEqual(["Mine."]);
  });

  test("induces the rarest trait that no skill has, unless it is a near-duplicate", async () => {
    const problem = (...traits) => ({ level: 2, proposal: `${traits}.`, traits });
    const library = [skill("known", { traits: ["old"] }), skill("red-wine")];
    const useful = [
      problem("old"),
      problem("common", "rare"),
      problem("red wine glass"),
      { level: 1, proposal: "all", traits: ["all"] },
    ];
    const drafts = (one) => skillsByTrait(one, [...useful, problem("common")]);
    expect(await induce(library, 7, { useful, most: 5 }, drafts)).toBe(1);
    expect(library[2]).toMatchObject({
      name: "rare",
      traits: ["rare"],
      levels: [2, 2],
      examples: ["common,rare."],
    });
  });
});

describe("Skill Self-Play on the tools starter", async () => {
  const steps = await run({ ...SMALL, steps: 3 });
  const { skills } = steps.at(-1);

  test("the solver trains on frontier problems that keep their skill's rules, and never sees a skill", () => {
    const proposals = ofKind(steps, "proposals").flatMap((group) => group.proposals);
    const reasons = proposals.map(({ reason }) => reason).join();
    expect(reasons).toMatch(/the skill asks/i);
    const kept = proposals.filter((one) => one.kept);
    expect(kept.every(({ valid, passRate }) => valid && passRate >= 0.25 && passRate <= 0.75)).toBe(
      true,
    );
    const trained = ofKind(steps, "attempts");
    expect(trained.length).toBeGreaterThan(0);
    expect(trained.map(({ proposal }) => proposal).sort()).toEqual(
      kept.map(({ text }) => text).sort(),
    );
    for (const { prompt } of [...trained, ...ofKind(steps, "probes")])
      expect(prompt).not.toMatch(/Level:|Include:|Hint:|Example:/);
    expect(skills.reduce((total, { counts }) => total + counts.attempts, 0)).toBe(3 * 16);
  });

  test("an induced skill is new, comes from a useful exploration problem, and changes what is proposed", async ({
    annotate,
  }) => {
    const induced = skills.filter(({ history }) => history[0].change === "induced");
    expect(induced.length).toBeGreaterThan(1);
    const [context] = await verifier.contexts([0], 1);
    const sampling = { count: 32, temperature: 1, maxTokens: 36, seed: [0] };
    await engine.restore("proposer", steps.at(-1).adapters.scaffolder);
    for (const one of induced) {
      const { step } = one.history[0];
      const [trait] = one.traits;
      expect(skills.filter(({ traits }) => traits.includes(trait))).toEqual([one]);
      const [source] = steps[step].skills.find(({ name }) => name === one.name).examples;
      const explored = ofKind([steps[step]], "proposals").flatMap((group) =>
        group.skill ? [] : group.proposals,
      );
      expect(explored).toContainEqual(expect.objectContaining({ text: source, kept: true }));
      const groups = await new Policy(engine, "proposer").sample(
        [skillMessage(one, context, 1), context.prompt],
        sampling,
      );
      const [guided, free] = await Promise.all(
        groups.map(async (group) =>
          share(
            await verifier.validate(
              context,
              group.map(({ text }) => text),
            ),
            ({ problem }) => problem?.traits.includes(trait),
          ),
        ),
      );
      await annotate(`${trait}: in ${guided} of proposals with its skill, and ${free} without`);
      expect(guided).toBeGreaterThan(free + 0.4);
    }
  });

  test("the vote lets through only problems whose most common answer is right", async () => {
    const voted = await run({ ...SMALL, preset: "skill-sp/vote", steps: 1 });
    const probes = [...ofKind(voted, "probes"), ...ofKind(voted, "attempts")];
    const proposals = ofKind(voted, "proposals").flatMap((group) => group.proposals);
    const verdicts = proposals
      .filter(({ passRate }) => passRate !== undefined)
      .map(({ text, valid }) => {
        const { attempts, solution } = probes.find(({ proposal }) => proposal === text);
        const votes = (answer) => attempts.filter((one) => one.text === answer).length;
        expect(valid).toBe(
          attempts.every((one) => one.correct || votes(one.text) < votes(solution)),
        );
        return valid;
      });
    expect(new Set(verdicts).size).toBe(2);
  });

  test("each ablation takes away its part", async () => {
    const ran = async (name) => (await run({ ...SMALL, preset: `skill-sp/${name}` })).slice(1);
    const streams = (some) => [
      ...new Set(ofKind(some, "proposals").map((group) => Boolean(group.skill))),
    ];
    const unguided = await ran("unguided");
    expect([streams(unguided), unguided[1].skills]).toEqual([[false], []]);
    expect(streams(await ran("skills-only"))).toEqual([true]);
    const frozen = (await ran("frozen-library"))[1].skills;
    expect(frozen).toMatchObject((await verifier.info()).skills);
    const weights = ofKind(await ran("uniform-routing"), "library").flatMap(
      (group) => group.skills,
    );
    expect(new Set(weights.map(({ weight }) => weight))).toEqual(new Set([1]));
    const [first, second] = await ran("frozen-proposer");
    expect(
      Buffer.compare(first.adapters.scaffolder.weights, second.adapters.scaffolder.weights),
    ).toBe(0);
    expect(
      Buffer.compare(steps[1].adapters.scaffolder.weights, steps[2].adapters.scaffolder.weights),
    ).not.toBe(0);
  });

  test("with equal rewards, beta alone pulls an adapter back toward the base", async () => {
    await engine.restore("pulled", { ...steps.at(-1).adapters.scaffolder, optimizer: undefined });
    const policy = new Policy(engine, "pulled");
    const [context] = await verifier.contexts([0], 1);
    const sampling = { count: 64, temperature: 1, maxTokens: 36, seed: [0] };
    const divergence = async () => {
      const groups = await policy.sample([context.prompt], sampling);
      const { metrics } = await policy.reinforce(groups, [Array(64).fill(0)], sampling, {
        beta: 1,
      });
      await policy.update({ learningRate: 2e-4, maxGradNorm: 1, weightDecay: 0 });
      return metrics.kl;
    };
    const found = [];
    for (const _ of range(6)) found.push(await divergence());
    expect(found[5]).toBeLessThan(0.7 * found[0]);
  });
});

test.each([
  ["tools", 15],
  ["logic", 8],
])("%s starts with %i skills that its generator can meet", async (name, count) => {
  const check = (some) => checkSkills(domains[name], some, { maxProposalTokens: 80 }, note);
  const { skills } = await domains[name].verifier.info();
  const note = vi.fn();
  await check(skills);
  expect([skills.length, note.mock.calls]).toEqual([count, []]);
  const typo = { ...skills[0], name: "typo", traits: ["no such trait"] };
  await check([skills[0], typo]);
  expect(note.mock.calls).toEqual([[expect.stringContaining("rules of typo.")]]);
  await expect(check([{ ...typo, levels: [20, 30] }])).rejects.toThrow(/levels 20 to 30/);
  await expect(check([{ ...typo, hints: ["Long. ".repeat(99)] }])).rejects.toThrow(/too long/);
  expect(breach(typo, { level: 1, traits: [] })).toMatch(/no such trait/);
});

test("R-Zero's roles take turns, and no verdict or solvability reaches its training", async () => {
  const choices = { ...SMALL, preset: "r-zero", phaseSteps: 1 };
  const steps = await domains.logic.run(choices);
  const same = (step, name) =>
    !Buffer.compare(steps[step].adapters[name].weights, steps[step - 1].adapters[name].weights);
  expect([1, 2].map((step) => [same(step, "scaffolder"), same(step, "policy")])).toEqual([
    [false, true],
    [true, false],
  ]);
  expect(steps[2].row["labels/accuracy"]).toBeGreaterThan(0);
  const posed = [...ofKind(steps, "probes"), ...ofKind(steps, "attempts")];
  expect(posed.some(({ attempts }) => /no solution/.test(attempts[0].reason))).toBe(true);

  const lying = vi
    .spyOn(DomainVerifier.prototype, "grade")
    .mockImplementation(async (_, answers) =>
      answers.map((group) => group.map(() => ({ correct: false, reason: "" }))),
    );
  const blind = await domains.logic.run(choices).finally(() => lying.mockRestore());
  expect(blind[2].row["labels/accuracy"]).toBe(0);
  for (const name of ["policy", "scaffolder"])
    expect(Buffer.compare(blind[2].adapters[name].weights, steps[2].adapters[name].weights)).toBe(
      0,
    );
});

describe.each(DOMAIN_NAMES)("on %s", (domain) => {
  test.each(methodSettings.shape.method.unwrap().options)("%s takes a step", async (preset) => {
    const { warmupSteps } = resolveSettings({ preset, domain });
    const few = {
      problems: 4,
      attempts: 2,
      solverProblems: 3,
      evalProblems: 1,
      evalSamples: 0,
      realProblems: 2,
    };
    const choices = {
      preset,
      steps: 1,
      ...few,
      warmupSteps: Math.min(warmupSteps, 1),
      goalposts: "none",
    };
    const [{ max }] = (await domains[domain].verifier.info()).axes;
    const problems = (await domains[domain].verifier.examples([0], [max])).map(
      ({ problem }) => problem,
    );
    const goalposts = { domain, source: "", left: [1], problems };
    const [, { row, groups }] = await (preset === "gasp"
      ? domains[domain].run(
          { ...choices, goalpostFile: "given", goalpostSamples: 1 },
          { goalposts },
        )
      : domains[domain].run(choices));
    expect(row.tokens).toBeGreaterThan(0);
    expect(
      groups.some(({ kind }) => kind === (preset === "real-data" ? "attempts" : "proposals")),
    ).toBe(true);
  });
});

test.each([
  [{ preset: "r-zero", data: "a.csv", dataUse: "real-set" }, /no use for a real set/],
  [{ preset: "r-zero", scaffolder: "shared" }, /a LoRA of its own/],
  [{ preset: "skill-sp/unguided", skills: "mine" }, /skill stream/],
])("%j is refused with the reason", (choices, reason) => {
  expect(() => resolveSettings(choices)).toThrow(reason);
});
