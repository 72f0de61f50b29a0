import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkContract } from "../src/domains/contract.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";

describe.each(Object.keys(DOMAINS))("the contract of the domain %s", async (name) => {
  const domain = await DOMAINS[name]();
  const [{ min, max }] = domain.axes;
  const levels = Array.from({ length: 300 }, (_, index) => min + (index % (max - min + 1)));
  const examples = await new DomainVerifier(domain).examples([0], levels);

  test("the generator is seeded, keeps to the level, and seldom repeats itself", async () => {
    expect(await new DomainVerifier(domain).examples([0], levels)).toEqual(
      JSON.parse(JSON.stringify(examples)),
    );
    expect(examples.map(({ problem }) => problem.level)).toEqual(levels);
    const others = await new DomainVerifier(domain).examples([1], levels);
    expect(
      new Set([...examples, ...others].map(({ problem }) => problem.key)).size,
    ).toBeGreaterThan(590);
  });

  test("every rule holds, and a prompt with only one task shows its proposal's lines", async () => {
    expect((await checkContract(domain)).filter(({ failure }) => failure)).toEqual([]);
    for (const { problem } of examples.filter(({ problem }) => !problem.task))
      expect(problem.prompt).toContain(problem.proposal.split("\n").at(-1));
  });

  test("an empty answer, the prompt itself and a constant guess score nothing", () => {
    const guess = examples[max - min];
    // A buyer's lines also win over the few sellers that have the same price and concerns.
    const alike = examples.filter(
      ({ problem }) =>
        problem === guess.problem ||
        (domain.turns && domain.grade(problem, guess.problem.solution).correct),
    );
    expect(alike.length).toBeLessThan(4);
    for (const { problem } of examples.filter((example) => !alike.includes(example))) {
      for (const answer of ["", problem.prompt, guess.problem.solution]) {
        expect(domain.grade(problem, answer)).toMatchObject({
          correct: false,
          reason: expect.stringMatching(/\w/),
        });
      }
    }
  });

  test("answers that say the same have one canonical form, and others do not", async () => {
    const closed = examples.filter(({ problem }) => problem.task === domain.closedTask).slice(-20);
    const forms = await new DomainVerifier(domain).canonical(
      closed.map(({ problem: { solution } }) => [
        solution,
        domain.turns ? `${solution}\n\n` : `\`\`\`\n${solution}\n\`\`\`\n`,
        "?!",
      ]),
    );
    for (const [plain, fenced, junk] of forms) {
      expect(plain).toBeTypeOf("string");
      expect([fenced, junk]).toEqual([plain, undefined]);
    }
    // A dialogue says no more than the price of its deal.
    const solutions = new Set(
      closed.map(
        ({ problem }) => domain.grade(problem, problem.solution).outcome?.price ?? problem.solution,
      ),
    );
    expect(new Set(forms.map(([plain]) => plain)).size).toBe(solutions.size);
  });

  test("junk is neither valid nor right", () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...examples),
        fc.string({ unit: "binary" }),
        ({ context, problem }, junk) => {
          expect(domain.validate(context, junk).valid).toBe(false);
          expect(domain.grade(problem, junk).correct).toBe(false);
        },
      ),
      { seed: 1 },
    );
  });

  test("a damaged proposal or answer gets a verdict, never an exception", () => {
    const damage = fc.tuple(
      fc.nat(200),
      fc.nat(12),
      fc.constantFrom(
        "",
        "-",
        "1e999",
        "0",
        "\n",
        " = ",
        "inf",
        "constructor",
        "__proto__",
        "1e-30 ",
      ),
    );
    fc.assert(
      fc.property(
        fc.constantFrom(...examples),
        damage,
        ({ context, problem }, [at, length, text]) => {
          const damaged = (whole) =>
            whole.slice(0, at % whole.length) + text + whole.slice((at % whole.length) + length);
          expect(domain.validate(context, damaged(problem.proposal)).valid).toBeTypeOf("boolean");
          expect(domain.grade(problem, damaged(problem.solution)).correct).toBeTypeOf("boolean");
        },
      ),
      { seed: 1, numRuns: 1500 },
    );
  });

  test("a held-out problem never reaches training", async () => {
    const contexts = [];
    const recording = Object.assign(Object.create(domain), {
      generate: (random, context, difficulty) =>
        contexts.push(context) && domain.generate(random, context, difficulty),
    });
    const verifier = new DomainVerifier(recording);
    const [heldOut] = await verifier.holdOut("test", 1);
    expect(await verifier.validate(contexts.at(-1), [heldOut.proposal])).toEqual([
      { valid: false, reason: "It is one of the held-out problems." },
    ]);
    const queue = [heldOut, examples[0].problem];
    recording.generate = () => queue.shift();
    expect((await verifier.examples([0], [min]))[0].problem).toBe(examples[0].problem);
  });
});
