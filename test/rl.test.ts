import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stretchReward } from "../src/methods/stretch.ts";
import { buildPrefixTrees, NODE_WORDS } from "../src/model/prefix-tree.ts";
import { groupAdvantages } from "../src/rl/advantages.ts";
import { Random } from "../src/rl/random.ts";
import { remember } from "../src/rl/replay.ts";
import { SCHEDULES } from "../src/rl/schedule.ts";
import { interval, mean, sum } from "../src/rl/statistics.ts";
import { range } from "./support/reference.ts";

const rounded = (values) => values.map((value) => Number(value.toFixed(4)));

test("advantages are TRL's", () => {
  expect(rounded(groupAdvantages([1, 0, 0, 0]))).toEqual([1.4997, -0.4999, -0.4999, -0.4999]);
});

test("advantages sum to zero, and are exactly zero for equal rewards", () => {
  const reward = fc.double({ min: -1, max: 1, noNaN: true });
  fc.assert(
    fc.property(fc.array(reward, { minLength: 1, maxLength: 16 }), (rewards) => {
      expect(sum(groupAdvantages(rewards))).toBeCloseTo(0, 6);
      expect(groupAdvantages(rewards.map(() => rewards[0]))).toEqual(rewards.map(() => 0));
    }),
    { seed: 1 },
  );
});

test("the Scaffolder's reward is the paper's p(1 - p) up to scale, and peaks at its target", () => {
  expect(rounded(range(9).map((right) => stretchReward(right / 8, 0.5) / 4))).toEqual([
    0, 0.1094, 0.1875, 0.2344, 0.25, 0.2344, 0.1875, 0.1094, 0,
  ]);
  for (const target of [0.2, 0.8]) {
    const rewards = range(11).map((tenths) => stretchReward(tenths / 10, target));
    expect(rewards.indexOf(Math.max(...rewards))).toBe(10 * target);
  }
});

test("the interval is Wilson's", () => {
  expect(rounded(interval(0.5, 100))).toEqual([0.4038, 0.5962]);
  expect(rounded(interval(0, 10))).toEqual([0, 0.2775]);
});

test.each(Object.entries(SCHEDULES))(
  "the %s schedule ramps to 1, then falls, and no step is wasted at zero",
  (_, schedule) => {
    const rates = range(100).map((index) => schedule(index + 1, 100));
    expect(rounded(rates.slice(0, 3))).toEqual([0.3333, 0.6667, 1]);
    expect(rates.slice(2)).toEqual(rates.slice(2).sort((a, b) => b - a));
    expect(rates[99]).toBeGreaterThan(0);
    expect(schedule(1, 1)).toBe(1);
  },
);

test("neighbouring seeds and indices give unrelated, even streams", () => {
  const firsts = range(50).flatMap((seed) =>
    range(50).map((index) => new Random(seed, index).float()),
  );
  expect(new Set(firsts).size).toBe(2500);
  expect(mean(firsts)).toBeCloseTo(0.5, 1);
  expect(new Random(1, "a").sample(range(9), 20).sort()).toEqual(range(9));
});

test("the replay buffer keeps the newest distinct entries", () => {
  const entry = (token, step) => ({ role: "learner", step, prompt: [1], completion: [token] });
  expect(remember([entry(1, 1), entry(2, 1), entry(3, 1)], [entry(2, 2), entry(4, 2)], 3)).toEqual([
    entry(3, 1),
    entry(2, 2),
    entry(4, 2),
  ]);
});

test("prefix trees hold each prefix once, and a node sees exactly its ancestors", () => {
  const sequence = fc.array(fc.nat(2), { maxLength: 6 });
  fc.assert(
    fc.property(
      fc.array(sequence, { minLength: 1, maxLength: 10 }),
      fc.integer({ min: 6, max: 40 }),
      (sequences, capacity) => {
        const trees = buildPrefixTrees(sequences, capacity);
        expect(trees.flatMap(({ paths }) => [...paths.keys()]).sort()).toEqual(
          range(sequences.length),
        );
        for (const { size, nodes, paths } of trees) {
          const prefixes = [...paths.keys()].flatMap((index) =>
            sequences[index].map((_, at) => sequences[index].slice(0, at + 1).join()),
          );
          expect(size).toBe(new Set(prefixes).size);
          expect(size).toBeLessThanOrEqual(capacity);
          for (const [index, path] of paths) {
            for (const [position, node] of path.entries()) {
              expect([...nodes.slice(node * NODE_WORDS).slice(0, 3)]).toEqual([
                sequences[index][position],
                position,
                path[position - 1] ?? -1,
              ]);
              expect(range(node + 1).filter((key) => node < nodes[key * NODE_WORDS + 3])).toEqual(
                path.slice(0, position + 1),
              );
            }
          }
        }
      },
    ),
    { seed: 1 },
  );
});
