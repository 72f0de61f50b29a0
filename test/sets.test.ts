import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { checkContract } from "../src/domains/contract.ts";
import { onFileContexts } from "../src/domains/file-contexts.ts";
import { gradeAnswers } from "../src/domains/sets/answers.ts";
import { readProblemSet } from "../src/domains/sets/problem-set.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";

const read = async (content, name = "set.txt") =>
  (await readProblemSet(new File([content], name))).set;
const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

async function verdict(record, completion) {
  const answers = new File([jsonLines([{ index: 0, completion }])], "answers.jsonl");
  return (await gradeAnswers(await read(jsonLines([record])), answers)).results[0];
}

describe("a table", () => {
  const ROWS = [
    { question: "Two and two?", answer: "4" },
    { question: 'Say "é",\nthen stop; how many?', answer: "1200" },
  ];
  const csv = (delimiter) => Papa.unparse(ROWS, { delimiter, newline: "\n" });

  test.each(
    Object.entries({
      "JSON Lines": jsonLines(ROWS),
      "JSON Lines with a mark, a title, CRLF and gaps": `\ufeffMy quiz\r\n\r\n${jsonLines(ROWS).replaceAll("\n", "\r\n\r\n")}`,
      "an array": JSON.stringify(ROWS, null, 2),
      "a wrapped array": JSON.stringify({ version: 1, data: ROWS }),
      "other names and a number": jsonLines(ROWS)
        .replaceAll('"question"', '" Problem "')
        .replace('"4"', "4"),
      CSV: csv(","),
      "semicolons, a mark and CRLF": `\ufeffsep=;\r\n${csv(";").replaceAll("\n", "\r\n")}\r\n;\r\n`,
      "tabs and capitals": csv("\t").replace("question\tanswer", "QUESTION\tAnswer"),
      "a title and empty rows": `"Quiz, week 1",\n,\n\n${csv(",").replace("\n", "\n\n")}\n\n`,
      "spaces around cells": csv(",")
        .replace("question,answer", "question, answer")
        .replace(",4", ', "4"'),
      "a code block": `\`\`\`csv\n${csv(",")}\n\`\`\`\n`,
      Parquet: readFileSync("test/fixtures/table.parquet"),
    }),
  )("is read from %s", async (_, content) => {
    expect(await read(content)).toMatchObject({ format: "table", problems: ROWS });
  });

  test("any text survives CSV and JSON", async () => {
    const text = fc
      .string({ unit: fc.constantFrom(..."ab ,;\t\"'\n\\{}[]é") })
      .map((inner) => `a${inner}z`);
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.record({ question: text, answer: text }), { minLength: 1 }),
        fc.constantFrom(",", ";", "\t"),
        async (rows, delimiter) => {
          for (const content of [
            Papa.unparse(rows, { delimiter }),
            JSON.stringify(rows, null, 1),
            jsonLines(rows),
          ])
            expect((await read(content)).problems).toEqual(rows);
        },
      ),
      { seed: 1 },
    );
  });

  test.each([
    [
      ["117,15", "1.234,5", "1,250", "1.000"],
      ["117.15", "1234.5", "1.250", "1000"],
    ],
    [
      ["117.15", "1,250"],
      ["117.15", "1,250"],
    ],
    [
      ["1.250", "7"],
      ["1.250", "7"],
    ],
  ])("beside semicolons, the answers %j are %j", async (given, wanted) => {
    const { problems } = await read(
      `question;answer\n${given.map((answer) => `q;${answer}`).join("\n")}`,
    );
    expect(problems.map(({ answer }) => answer)).toEqual(wanted);
  });

  const good = jsonLines(ROWS);
  test.each([
    [
      `${good}\n{"question": "a", "answer": \n${good}`,
      /set.txt, line 4: The record .* not valid JSON/,
    ],
    [`${good}{"question": "a, "answer": 1}\n${good}`, /line 3: /],
    [`"a", "answer": 1}\n${good}`, /line 1: It is not a JSON object/],
    [`${good}oops\n${good}`, /line 3: It is not a JSON object/],
    [`${good}{"question": "a"}`, /line 3: It has no answer/],
    [`${good}{"question": "a", "answer": [1]}`, /line 3: Its answer is not text/],
    [JSON.stringify([...ROWS, 5], null, 1), /line 10: It is not a JSON object/],
    [JSON.stringify(ROWS).slice(0, -1), /ends inside its array/],
    [`{"question": ${"[".repeat(1e5)}`, /more than 64 deep/],
    [`${csv(",")}\nThree, or four?,3`, /line 5: It has more cells than the header/],
    [`Title\n${csv(",")}\n"Open,3\nb,4`, /line 6: Its quotation marks do not match/],
    ["question,answer,Answer\na,1,2", /line 2: Two columns are named answer/],
    ["question;answer\na;1,250", /line 2: The comma in 1,250 may stand/],
    ["name,age\na,1", /no header with the columns question and answer. It begins: name,age/],
    ["question,answer\n", /no records/],
    ['{"en_question": "a", "en_answer": "many"}', /line 1: Its answer "many" is not a number/],
    [" \n", /is empty/],
    [Buffer.from("\ufeffquestion,answer", "utf16le"), /not UTF-8/],
    ["PK\x03\x04", /Save it as CSV/],
    ["PAR1 and no more", /damaged Parquet/],
  ])("fault %# is named", async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test("a file past 200 MB is refused unread", async () => {
    await expect(readProblemSet({ name: "big", size: 200e6 + 1 })).rejects.toThrow(
      /larger than 200 MB/,
    );
  });

  test.each([
    ["42", "42", true],
    ["42", "6 x 7 = 42.", true],
    ["1200", "The answer is $1,200 for 3 days.", true],
    ["0.5", "so \\boxed{1/2}, in 2 steps", true],
    ["3.14", "3.14159", true],
    ["Add them.\n#### 7", "Answer: 7", true],
    ["3.5", "3,5", true],
    ["１２", "12", true],
    ["2.5", "2.51", false],
    ["42", "142", false],
    ["42", "-42", false],
    ["42", "42.4", false],
    ["42", "40 41 42 43", false],
    ["0", "", false],
    ["Paris", "**paris**.", true],
    ["Paris", "It is in France.\nThe answer is: Paris", true],
    ["Paris", "Not Paris", false],
    ["12", "max: 3 x; x <= 4;", true],
    ["4", "max: 3 x; x <= 4;", false],
    ["max: 3 x + y; x + y <= 4;", "Maximize\n6 a + 2 b\nSubject To\n2 a + 2 b <= 8\nEnd", true],
  ])("with the answer %j, %j is right: %s", async (answer, completion, correct) => {
    expect(await verdict({ question: "q", answer }, completion)).toMatchObject({ correct });
  });

  test("an answer to no problem is named by its line", async () => {
    const answers = new File([jsonLines([0, 2].map((index) => ({ index, completion: "" })))], "a");
    await expect(gradeAnswers(await read(good), answers)).rejects.toThrow(
      "a, line 2: Its index is 2, but the problems are 0 to 1.",
    );
  });
});

describe("sets that are labelled with an optimum", () => {
  const RECORDS = {
    mamo: (Answer) => ({ id: 1, Question: "q", Answer, Category: "optimization", Type: "easy_lp" }),
    nl4opt: (en_answer) => ({ en_question: "q", en_answer }),
    complexor: (answer) => ({ question: "q", answer, ori: "15_complexor", index: 1 }),
  };
  const worth = (value) => `Maximize\nx\nSubject To\nx <= ${value}\nEnd`;

  test.each(Object.keys(RECORDS))(
    "%s is told by its columns, also as CSV in capitals",
    async (format) => {
      const table = Papa.unparse([RECORDS[format](" 5")], { delimiter: ";" });
      for (const content of [
        jsonLines([RECORDS[format](" 5")]),
        table.replace(/.*/, (head) => head.toUpperCase()),
      ])
        expect(await read(content)).toMatchObject({
          format,
          problems: [{ question: "q", answer: "5" }],
        });
    },
  );

  test.each([
    ["mamo", "57.0", worth(57.009), true],
    ["mamo", "57.0", worth(57.02), false],
    ["mamo", "1.125", worth(1.13), false],
    ["mamo", "1000000", worth(1000099), true],
    ["mamo", "1000000", worth(1000101), false],
    ["mamo", "57", "57", false],
    ["complexor", 0, "Minimize\nx\nSubject To\nx <= 3\nEnd", true],
    ["complexor", 0, "junk", false],
    ["complexor", 0, worth(-1), false],
    ["nl4opt", "No Best Solution", worth(-1), true],
    ["nl4opt", "-99999.0", "max: x; x >= 1;", true],
    ["nl4opt", "No Best Solution", worth(1), false],
    ["nl4opt", "No Best Solution", "junk", false],
    ["nl4opt", "No Best Solution", "Maximize x", false],
  ])("%s with the label %j: %j is right: %s", async (format, label, completion, correct) => {
    expect(await verdict(RECORDS[format](label), completion)).toMatchObject({ correct });
  });
});

describe("the NL4Opt competition's format", () => {
  const [AT_MOST, AT_LEAST] = ["LESS_OR_EQUAL", "GREATER_OR_EQUAL"].map((operator) => ({
    operator,
  }));
  const DECLARED = [
    {
      type: "linear",
      ...AT_MOST,
      limit: "5,000",
      terms: { "big van": "four", "2-seat cars": "2.5" },
    },
    { type: "ratio", ...AT_LEAST, limit: "third", var: "big vans" },
    { type: "xby", ...AT_MOST, x_var: "big vans", param: "three times", y_var: "car" },
    { type: "sum", ...AT_LEAST, limit: "twenty-five" },
    { type: "ratio", ...AT_MOST, limit: "70%", var: "big vans" },
  ];
  const record = (const_declarations = DECLARED) => ({
    "-12": {
      document: "A firm rents big vans and 2-seat cars.",
      vars: ["big vans", "2-seat cars"],
      order_mapping: { "big vans": 0, "big van": 0, "2-seat cars": 1, car: 1 },
      obj_declaration: {
        type: "objective",
        direction: "highest",
        terms: { "big van": "30", car: "20" },
      },
      const_declarations,
    },
  });
  const ROWS = [
    "4 v + 2.5 c <= 5000",
    "v >= 0.333 (v + c)",
    "v <= 3 c",
    "v + c >= 25",
    "v <= 0.7 (v + c)",
  ];
  const model = (rows, more = "") =>
    `Maximize\n30 v + 20 c\nSubject To\n${rows.join("\n")}\n${more}End`;

  test("its declarations become the reference model", async () => {
    expect((await read(jsonLines([record()]))).problems[0].answer.split("\n")).toEqual([
      "Maximize",
      " 30 big_vans + 20 x2_seat_cars",
      "Subject To",
      " 4 big_vans + 2.5 x2_seat_cars <= 5000",
      " 2 big_vans - x2_seat_cars >= 0",
      " big_vans - 3 x2_seat_cars <= 0",
      " big_vans + x2_seat_cars >= 25",
      " 0.3 big_vans - 0.7 x2_seat_cars <= 0",
      "End",
    ]);
    await expect(
      read(jsonLines([record(), record([{ ...DECLARED[3], limit: "lots" }])])),
    ).rejects.toThrow(/line 2: "lots" is not a number/);
  });

  test.each([
    ["in its own words", model(ROWS), true],
    ["with whole numbers", model(ROWS, "General\nv c\n"), true],
    ["without a slack row", model(ROWS.toSpliced(3, 1)), false],
    ["with another limit", model(ROWS.with(0, "4 v + 2.5 c <= 5001")), false],
    ["with the other sense", model(ROWS).replace("Max", "Min"), false],
  ])("an answer %s is right: %s", async (_, completion, correct) => {
    expect(await verdict(record(), completion)).toMatchObject({ correct });
  });

  test("two mentions that a record maps to one variable are told apart by their words", async () => {
    const muddled = record();
    muddled["-12"].order_mapping["big van"] = 1;
    muddled["-12"].obj_declaration.terms = { "big van": "30", "2-seat cars": "20" };
    const [clean, mended] = await Promise.all(
      [record(), muddled].map((one) => read(jsonLines([one]))),
    );
    expect(mended.problems).toEqual(clean.problems);
  });

  const infeasible = record([
    ...DECLARED,
    { type: "upperbound", ...AT_MOST, limit: "1", var: "car" },
  ]);

  test("an infeasible reference is matched by its rows, not by any empty region", async () => {
    expect((await verdict(infeasible, model([...ROWS, "c <= 1"]))).correct).toBe(true);
    expect((await verdict(infeasible, model(["v <= -1"]))).correct).toBe(false);
  });

  test("its problems serve as contexts, with switches as large as their amounts", async () => {
    const [optimize, notes] = [await DOMAINS.optimize(), []];
    const domain = onFileContexts(optimize, await read(jsonLines([record(), infeasible])), (note) =>
      notes.push(note),
    );
    expect(notes).toEqual([
      "1 of the 2 problems of set.txt cannot be contexts: index 1 (it is infeasible).",
    ]);
    const failures = (await checkContract(domain)).filter(({ failure }) => failure);
    expect(failures).toEqual([]);
    const [context] = await new DomainVerifier(domain).contexts([0], 1);
    const { problem } = domain.validate(context, "Any big_vans at all costs a fee of 30 dollars.");
    expect(problem.solution).toContain("big_vans - 1668 big_vans_on <= 0");
    const labelled = await read(jsonLines([{ en_question: "q", en_answer: "5" }]));
    expect(() => onFileContexts(optimize, labelled)).toThrow(/its answer is not an LP file/);
  });
});

test("a file's held-out question never reaches training", async () => {
  const domain = await DOMAINS.optimize();
  const [{ context, problem }] = await new DomainVerifier(domain).examples([0], [2]);
  const question = problem.prompt.split("\n")[1];
  const verifier = new DomainVerifier(domain, {
    heldOut: await read(jsonLines([{ en_question: question, en_answer: 1 }])),
  });
  await verifier.holdOut("test", 1);
  expect((await verifier.validate(context, [problem.proposal]))[0].reason).toMatch(/held-out/);
  expect((await verifier.examples([0], [2]))[0].problem.key).not.toBe(problem.key);
  expect(domain.readProblem(question)).toEqual({ valid: true, problem });
});
