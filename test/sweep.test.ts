import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PRESETS } from "../src/methods/presets.ts";
import { meanInterval } from "../src/rl/statistics.ts";
import { judgeClaims } from "../src/sweep/claims.ts";
import { spread } from "../src/sweep/curves.ts";
import { extendPlan, folderOf, readPlan, readSeeds } from "../src/sweep/plan.ts";
import { summarize } from "../src/sweep/summary.ts";
import { range } from "./support/reference.ts";

/** Ten steps of `perStep` tokens, in which accuracy goes from 0.2 to `end` and problems grow. */
const run = (preset, seed, end, perStep = 100) => ({
  preset,
  seed,
  device: "none",
  rows: range(11).map((step) => ({
    step,
    tokens: step * perStep,
    ...(step > 0 && { "scaffolder/length": 10 * step }),
    ...(step % 10 === 0 && { "eval/accuracy": step ? end : 0.2 }),
  })),
});

describe("the plan", () => {
  test("seeds are lists and ranges", () => {
    expect(readSeeds("0-2, 7")).toEqual([0, 1, 2, 7]);
    for (const text of ["", "3-1", "a", "-1", "1.5"])
      expect(() => readSeeds(text)).toThrow(/not a seed/);
    expect(() => readSeeds("0-99999999999")).toThrow(/at most 10000/);
  });

  test("however it is extended, each run is there once, after its seed's reference", () => {
    const request = fc.tuple(
      fc.array(fc.constantFrom(...Object.keys(PRESETS)), { minLength: 1, maxLength: 3 }),
      fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }),
    );
    fc.assert(
      fc.property(fc.array(request, { minLength: 1, maxLength: 3 }), (requests) => {
        const { runs } = requests.reduce(
          (plan, [presets, seeds]) => extendPlan(plan, { externalModel: "big" }, presets, seeds),
          undefined,
        );
        const folders = runs.map(folderOf);
        expect(new Set(folders).size).toBe(runs.length);
        for (const [presets, seeds] of requests) {
          for (const job of presets.flatMap((preset) => seeds.map((seed) => ({ preset, seed })))) {
            const reference = folders.indexOf(folderOf({ ...job, preset: requests[0][0][0] }));
            expect(reference).toBeGreaterThanOrEqual(0);
            expect(folders.indexOf(folderOf(job))).toBeGreaterThanOrEqual(reference);
          }
        }
      }),
      { seed: 1 },
    );
  });

  test("all its runs are on the first preset's domain", () => {
    expect(extendPlan(undefined, {}, ["gasp", "stretch"], [0]).choices).toEqual({ domain: "code" });
  });

  test("its settings cannot change, and a foreign or newer file is refused", () => {
    const plan = extendPlan(undefined, { steps: 5 }, ["stretch"], [0]);
    expect(extendPlan(plan, {}, ["fixed/easy"], [0]).choices).toEqual({
      domain: "optimize",
      steps: 5,
    });
    expect(() => extendPlan(plan, { steps: 6 }, [], [])).toThrow(/began with steps 5/);
    expect(() => extendPlan(plan, { rank: 8 }, [], [])).toThrow(/rank at its default/);
    expect(() => extendPlan(plan, {}, ["../other"], [0])).toThrow(/preset cannot be/);
    expect(() => readPlan("it", { ...plan, format: 2 })).toThrow(/newer Stretchlab/);
    expect(() => readPlan("it", { name: "other" })).toThrow(/not the plan/);
  });
});

describe("the report", () => {
  test("the interval of a mean is Student's", () => {
    const rounded = (values) => meanInterval(values).map((end) => Number(end.toFixed(2)));
    expect(rounded([1, 2, 3])).toEqual([-0.48, 4.48]);
    expect(rounded(range(21))).toEqual([7.18, 12.82]);
  });

  test("a curve spans the seeds, as far as all of them go", () => {
    const last = spread([run("a", 0, 0.6), run("a", 1, 1, 400)], "tokens").at(-1);
    expect(last).toEqual({ x: 1000, low: 0.4, high: expect.closeTo(0.6), mean: 0.5 });
  });

  test("a goalpost counts for GASP only if no seed of either baseline solved it", () => {
    const solving = (preset, seed, solved) => {
      const { rows, ...rest } = run(preset, seed, 0.5);
      for (const index of solved) rows[5][`goalposts/pass_rate/${index}`] = 0.01;
      return summarize({ ...rest, rows: rows.map((row) => ({ ...row, "goalposts/count": 10 })) });
    };
    const runs = [
      solving("gasp", 0, [1, 2, 3]),
      solving("gasp", 1, [2, 4, 5]),
      solving("azr", 1, [1]),
      solving("real-data", 0, [2]),
    ];
    const claim = (given) => judgeClaims(given).find(({ text }) => text.includes("goalposts that"));
    expect(claim(runs).bySeed).toEqual([0.1, 0.2]);
    expect(claim(runs.slice(0, 3)).bySeed).toEqual([]);
  });

  test("claims are judged seed by seed", () => {
    const ends = {
      stretch: [0.5, 0.7, 0.9],
      "stretch/no-replay": [0.4, 0.61, 0.79],
      "stretch/separate-loras": [0.5, 0.705, 0.9],
      "stretch/target-0.2": [0.2, 0.8, 0.7],
      "stretch/target-0.8": [0.1],
    };
    const runs = Object.entries(ends).flatMap(([preset, bySeed]) =>
      bySeed.map((end, seed) => summarize(run(preset, seed, end))),
    );
    expect(runs[0].problemLength).toEqual([15, 35, 55, 75, 95]);
    expect(
      Object.fromEntries(judgeClaims(runs).map(({ text, verdict }) => [text, verdict])),
    ).toMatchObject({
      "Golden replay helps": "reproduced",
      "One LoRA beats one for each role": "not reproduced",
      "A target of 0.5 beats 0.2": "inconclusive",
      "A target of 0.5 beats 0.8": "inconclusive",
      "The graded reward beats a binary one": "inconclusive",
      "Problems grow longer": "reproduced",
    });
  });
});
