import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { literalsIn, plain, readLiteral } from "../src/domains/literals.ts";
import { FORMATS } from "../src/domains/sets/formats.ts";
import { readProblemSet } from "../src/domains/sets/problem-set.ts";
import { Tools } from "../src/domains/tools/index.ts";

const lines = (rows, name = "set.json") =>
  new File([rows.map((row) => JSON.stringify(row)).join("\n")], name);

async function graderOf(file, answerKey) {
  const { set } = await readProblemSet(file, { answerKey });
  const grader = await FORMATS[set.format].loadGrader();
  const grade = (completion, index = 0) =>
    grader.grade(set.problems[index].answer, completion, set.problems[index].checks);
  return { set, grade };
}

describe("values in a completion", () => {
  test("any JSON reads as JSON.parse reads it", () => {
    fc.assert(
      fc.property(fc.json({ maxDepth: 4, stringUnit: "binary" }), (text) => {
        expect(JSON.stringify(plain(readLiteral(text)))).toBe(JSON.stringify(JSON.parse(text)));
      }),
      { seed: 1 },
    );
  });

  test("deep or endless nesting gives nothing", () => {
    for (const opening of ["[", '{"a":', "f(a=", '["'])
      expect(literalsIn(opening.repeat(25_000))).toEqual([]);
  });
});

describe("the tools domain", () => {
  const domain = new Tools();
  const TAXI =
    'call_taxi(day: string, riders: integer, time?: "morning" | "afternoon" | "evening")';
  const HOTEL = "book_hotel(day: string, guests: string, refundable?: boolean)";
  const validate = (tools, ...errands) =>
    domain.validate(domain.context(), ["Tools:", ...tools, "Request:", ...errands].join("\n"));
  const { problem } = validate(
    [TAXI, HOTEL],
    "On Monday, call a taxi for a trio, at dusk.",
    "On Tuesday, rent bikes for 4.",
    "On Friday, book a hotel for the twins.",
  );
  const taxi = { name: "call_taxi", arguments: { day: "Monday", riders: 3, time: "evening" } };
  const hotel = { name: "book_hotel", arguments: { day: "Friday", guests: "2" } };
  const changed = (call, values) => ({ ...call, arguments: { ...call.arguments, ...values } });

  test("code works out the calls, with the schema's types, and skips what no tool can do", () => {
    expect(JSON.parse(problem.solution)).toEqual([taxi, hotel]);
    expect(problem.level).toBe(3);
    expect(problem.traits).toEqual(
      expect.arrayContaining(["parallel calls", "an errand with no tool", '"a trio"', '"at dusk"']),
    );
    expect(domain.grade(problem, JSON.stringify([hotel, taxi])).correct).toBe(true);
  });

  test.each([
    [[taxi], "It makes 1 call, not 2."],
    [[taxi, taxi], "It calls call_taxi, not book_hotel."],
    [[changed(taxi, { riders: "3" }), hotel], 'call_taxi has riders = "3", not 3.'],
    [[taxi, changed(hotel, { guests: 2 })], 'book_hotel has guests = 2, not "2".'],
    [[changed(taxi, { time: undefined }), hotel], "call_taxi lacks time."],
    [[taxi, changed(hotel, { refundable: true })], "book_hotel must not have refundable."],
    [[taxi, changed(hotel, { constructor: 1 })], "book_hotel has no parameter constructor."],
  ])("%j is wrong", (calls, reason) => {
    expect(domain.grade(problem, JSON.stringify(calls))).toEqual({ correct: false, reason });
  });

  test("a request that needs no call wants an empty list, not silence", () => {
    const { problem: idle } = validate([TAXI], "On Monday, rent bikes for 2.");
    expect(["[]", "", "No."].map((one) => domain.grade(idle, one).correct)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test.each([
    [[TAXI, TAXI], ["On Monday, call a taxi for 2."], /twice/],
    [["fly(day: string)"], ["On Monday, call a taxi for 2."], /known tool/],
    [[TAXI], ["On Monday, call a taxi for 2, in luxury."], /not an errand/],
    [[TAXI], ["On Monday, call a taxi for 2.", "On Monday, call a taxi for 3."], /two errands/],
  ])("%j with %j is invalid", (tools, errands, reason) => {
    expect(validate(tools, ...errands).reason).toMatch(reason);
  });
});

describe("BFCL", async () => {
  const properties = {
    city: { type: "string" },
    nights: { type: "integer" },
    budget: { type: "float" },
    pets: { type: "boolean" },
    ages: { type: "array", items: { type: "integer" } },
    room: { type: "dict", properties: { beds: { type: "integer" }, view: { type: "string" } } },
  };
  const record = (id) => ({
    id,
    question: [[{ role: "user", content: "Two stays, please." }]],
    function: [{ name: "inn.book", parameters: { type: "dict", properties, required: ["city"] } }],
  });
  const truth = [
    { "inn.book": { city: ["New York, NY", "Oslo"], nights: [2], pets: ["", false] } },
    {
      "inn.book": {
        city: ["Oslo"],
        nights: [2, ""],
        budget: ["", 90],
        ages: ["", [4, 7]],
        room: ["", { beds: [1, 2], view: ["", "sea"] }],
      },
    },
  ];
  const questions = lines([
    record("parallel_0"),
    record("irrelevance_0"),
    record("live_relevance_0"),
  ]);
  const key = lines([
    { id: "other", ground_truth: [] },
    { id: "parallel_0", ground_truth: truth },
  ]);
  const { set, grade } = await graderOf(questions, key);
  const second = (more) =>
    `[inn.book(city='new-york ny', nights=2), inn.book(city="Oslo", ${more})]`;
  const pair = [
    { city: "Oslo", nights: 2 },
    { city: "New York, NY", nights: 2 },
  ];

  test.each([
    set.problems[0].answer,
    second("budget=90"),
    second("budget=90.0, ages=(4, 7), room={'beds': 2}"),
    // The first call fits both, so a greedy pairing would fail.
    JSON.stringify(pair.map((given) => ({ name: "inn.book", arguments: given }))),
    JSON.stringify(pair.map((given) => ({ "inn.book": given }))),
    JSON.stringify({
      tool_calls: pair.map((given) => ({
        function: { name: "inn.book", arguments: JSON.stringify(given) },
      })),
    }),
    pair
      .map(
        (given) =>
          `<tool_call>\n${JSON.stringify({ name: "inn.book", parameters: given })}\n</tool_call>`,
      )
      .join("\n"),
    `<think>[inn.book(city="Rome")]</think>Here [1]:\n\`\`\`python\n${second("nights=2")}\n\`\`\``,
  ])("%s is right", (completion) => expect(grade(completion).correct).toBe(true));

  test.each([
    "nights=2.0",
    'nights="2"',
    'nights=""',
    "nights=True",
    "ages=[7, 4]",
    "ages=[4.0, 7]",
    "room={'view': 'sea'}",
    "room={'beds': 1, 'floor': 2}",
    "stars=5",
  ])("%s is wrong", (more) => expect(grade(second(more)).correct).toBe(false));

  test("the name and the count must be right", () => {
    expect(grade(second("nights=2").replace("inn.book", "inn_book")).correct).toBe(false);
    expect(grade(second("nights=2), inn.book(city='Oslo'")).reason).toBe(
      "It makes 3 calls, not 2.",
    );
  });

  test("irrelevance passes with no call, and relevance with any", () => {
    const answers = [
      "[]",
      "I cannot: inn.book(city, nights) is for stays.",
      "inn.book(city='Oslo')",
    ];
    expect(answers.map((one) => grade(one, 1).correct)).toEqual([true, true, false]);
    expect(answers.map((one) => grade(one, 2).correct)).toEqual([false, false, true]);
  });

  test("without its answers it says where they are kept", async () => {
    await expect(readProblemSet(questions)).rejects.toThrow(
      /line 1: It has no answer.*possible_answer/,
    );
    await expect(
      readProblemSet(questions, { answerKey: new File(["{"], "set.json") }),
    ).rejects.toThrow(/possible_answer\/set.json, line 1/);
  });
});

test("API-Bank wants exactly the answer's call, given as a list or as an object", async () => {
  const call = { name: "SetAlarm", parameters: { time: "07:00", days: 3 } };
  const rows = [[call], call].map((answer) => ({ system: "Use tools.", user: "Wake me.", answer }));
  const { set, grade } = await graderOf(new File([JSON.stringify(rows)], "level-1.json"));
  expect(set.format).toBe("api-bank");
  expect(set.problems[0]).toEqual(set.problems[1]);
  const tagged = (...calls) =>
    `<tool_call>\n${calls.map((one) => JSON.stringify(one)).join("\n")}\n</tool_call>`;
  expect(grade(tagged({ name: "SetAlarm", arguments: { days: 3, time: "07:00" } })).correct).toBe(
    true,
  );
  for (const wrong of [
    tagged(call, call),
    tagged({ ...call, name: "setalarm" }),
    tagged({ ...call, parameters: { time: "07:00", days: "3" } }),
    tagged({ ...call, parameters: { time: "07:00" } }),
    "<response>Done.</response>",
  ])
    expect(grade(wrong).correct).toBe(false);
});
