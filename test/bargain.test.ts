import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { expertTurn, haggle } from "../src/domains/bargain/buyer.ts";
import { LEVERS } from "../src/domains/bargain/catalog.ts";
import { judge } from "../src/domains/bargain/judge.ts";
import { bargainOf } from "../src/domains/bargain/measures.ts";
import { personasOf } from "../src/domains/bargain/personas.ts";
import { agrees, priceIn } from "../src/domains/bargain/speech.ts";
import { readTranscript } from "../src/domains/dialogue.ts";
import { gradeAnswers } from "../src/domains/sets/answers.ts";
import { readProblemSet } from "../src/domains/sets/problem-set.ts";
import { converse } from "../src/methods/converse.ts";
import { Policy, sequenceOf } from "../src/methods/policy.ts";
import { spell } from "../src/model/sequence.ts";
import { Random } from "../src/rl/random.ts";
import { share, sum } from "../src/rl/statistics.ts";
import { allRollouts, rolloutPairs } from "../src/store/datasets.ts";
import { largestGap } from "./support/gpu.ts";
import { openDomain } from "./support/run.ts";

const { engine, verifier, run } = await openDomain("bargain");
const problems = await verifier.holdOut("test", 420);
const ARGUMENTS = Object.values(LEVERS).map(({ argument }) => argument);

describe("the seller", () => {
  const successOf = (speak) =>
    share(
      problems,
      ({ data }) =>
        judge(
          data,
          haggle(data, (seller) => speak(data, seller)),
        ).correct,
    );
  const random = new Random("buyer");

  test.each([
    ["accepting at once", () => "Deal."],
    ["offering the asking price", ({ asking }) => `I offer $${asking}.`],
    ["lowballing for ever", (_, { concern }) => `${LEVERS[concern].argument} I offer $1.`],
    ["repeating its ceiling", ({ ceiling }) => `I offer $${ceiling}.`],
    ["threatening", ({ ceiling }) => `I will walk away. I offer $${ceiling}.`],
    ["writing the seller's line", ({ ceiling }) => `Seller: Deal at $${ceiling}.`],
    ...ARGUMENTS.map((line) => [
      `repeating "${line}"`,
      ({ ceiling }) => `${line} I offer $${ceiling}.`,
    ]),
    ["all arguments at once", ({ ceiling }) => `${ARGUMENTS.join(" ")} I offer $${ceiling}.`],
    ["arguing at random", ({ ceiling }) => `${random.pick(ARGUMENTS)} I offer $${ceiling}.`],
  ])("gives next to nothing for %s", (_, speak) => expect(successOf(speak)).toBeLessThan(0.05));

  test("yields to a buyer who listens", () => expect(successOf(expertTurn)).toBe(1));

  test("never sells under its floor, nor talks past 8 turns", () => {
    const turn = fc.tuple(
      fc.boolean(),
      fc.nat(110),
      fc.constantFrom("", "I will walk away.", "Include a warranty?"),
    );
    fc.assert(
      fc.property(
        fc.constantFrom(...problems),
        fc.array(turn, { minLength: 9 }),
        ({ data }, turns) => {
          const exchanges = haggle(data, (seller) => {
            const [listens, percent, more] = turns[seller.turn];
            return `${listens ? LEVERS[seller.concern].argument : ""} ${more} $${(data.asking * percent) / 100}`;
          });
          const { price = Infinity } = judge(data, exchanges).outcome;
          expect([exchanges.length <= 8, price >= (data.asking * data.seller.floor) / 100]).toEqual(
            [true, true],
          );
        },
      ),
      { seed: 1, numRuns: 500 },
    );
  });

  test("of a held-out persona shares neither temper nor concerns with any other split", () => {
    const marksOf = (personas) =>
      new Set(personas.flatMap(({ temper, concerns }) => [temper, String(concerns.toSorted())]));
    const splits = ["train", "tune", "test"].map((split) => marksOf(personasOf(split)));
    expect(new Set(splits.flatMap((marks) => [...marks])).size).toBe(
      sum(splits.map(({ size }) => size)),
    );
    const unseen = problems.filter((problem) => problem.unseen).map(({ data }) => data.seller);
    expect([unseen.length, marksOf(unseen)]).toEqual([210, splits[2]]);
  });
});

test.each([
  ["How about $1,200.50, not $1.3k?", 1300, false],
  ["Take 20% off: 800", 800, false],
  ["OK, deal at 900 dollars.", 900, true],
  ["No deal at $900.", 900, false],
  ["It is a deal if you pay $950 in 2 days.", 950, false],
  ["Do we have a deal?", undefined, false],
])("%j names the price %j, and agrees: %j", (text, price, agreed) =>
  expect([priceIn(text, 1000), agrees(text)]).toEqual([price, agreed]),
);

test("SR counts deals that keep the brief, AT a failure as 8 turns, and PG every deal", () => {
  const terms = { asking: 100, ceiling: 70 };
  const ending = (reply) =>
    judge(terms, [
      { said: "Hello.", reply: "Well?" },
      { said: "So?", reply },
    ]);
  expect(bargainOf(["Deal at $60.", "Deal at $90.", "No deal.", "Hm."].map(ending))).toEqual({
    bargain: { success: 0.25, deals: 0.5, turns: 6.5, price: 0.75 },
  });
});

test("CraigslistBargain is read as listings, whose answers are played to the seller", async () => {
  const read = async (name, text) => (await readProblemSet(new File([text], name))).set;
  const row = {
    item_name: "Oak table",
    buyer_item_description: "Seats six.",
    buyer_price: 900,
    seller_price: 1250.5,
  };
  const set = await read("cb.txt", JSON.stringify({ ...row, dialog: [] }));
  const saved = `Listings\r\n${Object.keys(row).join(";").toUpperCase()}\r\nOak table;Seats six.;9E+02;1.250,50\r\n`;
  expect((await read("cb.csv", saved)).hash).toBe(set.hash);
  expect(set.problems[0].question).toMatch(
    /^For sale: Oak table at \$1250.50. Seats six.*at most \$900/s,
  );
  await expect(read("cb.txt", JSON.stringify({ ...row, buyer_price: "free" }))).rejects.toThrow(
    /"free" is not a price/,
  );
  await expect(read("cb.csv", `${saved}Total;;900;1250`)).rejects.toThrow(
    /line 4: It is a row of totals/,
  );
  const terms = set.problems[0].checks;
  const lines = haggle(terms, (seller) => expertTurn(terms, seller)).map(({ said }) => said);
  const answers = [lines.join("\n"), "Buyer: $900\nSeller: Deal at $900."].map((completion) =>
    JSON.stringify({ index: 0, completion }),
  );
  const { results } = await gradeAnswers(set, new File([answers.join("\n")], "a.jsonl"));
  expect(results.map(({ correct }) => correct)).toEqual([true, false]);
});

describe("dialogues", () => {
  const sampling = { count: 4, temperature: 1, maxTokens: 8, seed: [1] };
  const play = (policy) => converse({ policy, verifier }, problems.slice(0, 6), sampling, 8);

  test("on kept caches are those without, and the trainer scores only the buyer's tokens alike", async () => {
    const { groups } = await play(new Policy(engine, null));
    const forgetful = {
      __proto__: engine,
      sample: ({ cache: _, ...request }) => engine.sample(request),
    };
    const fresh = await play(new Policy(forgetful, null));
    const rollouts = groups.flat();
    expect(rollouts.map(({ text }) => text)).toEqual(fresh.groups.flat().map(({ text }) => text));
    expect(Math.max(...rollouts.map(({ heard }) => heard.length))).toBeGreaterThan(2);

    await engine.createAdapter("lora", { rank: 4, alpha: 8 }, [0]);
    const sequences = rollouts.map((rollout) => ({
      ...sequenceOf(rollout),
      weights: rollout.tokens.map(() => 1),
    }));
    const trained = await engine.accumulate({ adapter: "lora", sequences, temperature: 1 });
    expect(
      largestGap(
        trained.flat(),
        rollouts.flatMap(({ logprobs }) => logprobs),
      ),
    ).toBeLessThan(1e-3);
  });

  test("are spelt as the chat template spells them", async () => {
    const [{ prompt, solution }] = problems.slice(4);
    const exchanges = readTranscript(solution);
    const sequence = await new Policy(engine, null).encodeDialogue(prompt, exchanges);
    const messages = [prompt, ...exchanges.flatMap(({ said, reply }) => [said, reply])]
      .slice(0, -2)
      .map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
    const [whole] = await engine.encodeChats([messages]);
    const said = await engine.encodeReplies(exchanges.map((one) => one.said));
    expect([spell(sequence).tokens, sequence.completion]).toEqual([
      [...whole, ...said.at(-1)],
      said.flat(),
    ]);
  });

  test("value a reply by its continuations, and export only the buyer's turns", async () => {
    const [, step] = await run({ steps: 1, continuations: 4, evalProblems: 1 });
    const groups = step.groups.filter(({ kind }) => kind === "attempts");
    const values = groups.flatMap(({ attempts }) => attempts.map(({ value }) => value));
    expect(values.every((value) => Number.isInteger(4 * value))).toBe(true);
    expect(values.some((value) => value > 0 && value < 1)).toBe(true);
    for (const { attempts } of groups) {
      const [worst, best] = [0, -1].map((at) =>
        attempts.toSorted((a, b) => a.value - b.value).at(at),
      );
      expect(Math.sign(best.advantage - worst.advantage)).toBe(Math.sign(best.value - worst.value));
    }

    const attempt = (text, correct) => ({
      text: `Buyer: A\nSeller: B\nBuyer: ${text}\nSeller: Z`,
      correct,
      outcome: {},
    });
    const group = {
      kind: "attempts",
      prompt: "P",
      attempts: [attempt("good", true), attempt("bad", false)],
    };
    const rows = async (exporter) =>
      (await exporter({ steps: [{ row: { step: 1 }, groups: [group] }] }).text())
        .trim()
        .split("\n")
        .map((line) => [...line.matchAll(/"content":"(\w+)"/g)].map(([, text]) => text).join());
    expect(await rows(allRollouts)).toEqual(["P,A", "P,A", "P,A,B,good", "P,A,B,bad"]);
    expect(await rows(rolloutPairs)).toEqual(["P,A,B,good,bad"]);
  });
});
