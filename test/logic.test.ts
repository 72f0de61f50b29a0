import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { solutionsOf } from "../src/domains/logic/checker.ts";
import { ATTRIBUTES, KINDS, readClue } from "../src/domains/logic/clues.ts";
import { Logic } from "../src/domains/logic/index.ts";
import { gradeAnswers } from "../src/domains/sets/answers.ts";
import { readProblemSet } from "../src/domains/sets/problem-set.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";

const domain = new Logic();
const validate = (size, ...clues) =>
  domain.validate(
    domain.context(),
    [`Size: ${size[0]} houses, ${size[1]} attributes`, ...clues].join("\n"),
  );

const orders = (items) =>
  items.length
    ? items.flatMap((item, at) => orders(items.toSpliced(at, 1)).map((rest) => [item, ...rest]))
    : [[]];

test("the checker counts solutions as trying every grid does", () => {
  const clue = fc.tuple(fc.nat(7), fc.constantFrom(...KINDS), fc.nat(7));
  const counts = new Set();
  fc.assert(
    fc.property(fc.constantFrom(2, 3, 4), fc.array(clue, { maxLength: 7 }), (houses, drawn) => {
      const columns = ATTRIBUTES.slice(0, 2).map((values) => values.slice(0, houses));
      const at = (index) => ({ value: columns.flat()[index % (2 * houses)] });
      const clues = drawn
        .map(([one, kind, other]) => ({
          subject: at(one),
          kind,
          other: kind.absolute ? 1 + (other % houses) : at(other),
        }))
        .filter(({ subject, other }) => subject.value !== other.value);
      const keeps = (houseOf) =>
        clues.every(({ subject, kind, other }) =>
          kind.holds(houseOf(subject.value), other.value ? houseOf(other.value) : other),
        );
      const grids = orders(columns[0]).flatMap((names) =>
        orders(columns[1]).map((pets) => [...names, ...pets]),
      );
      const all = grids.filter((grid) => keeps((value) => 1 + (grid.indexOf(value) % houses)));
      const found = solutionsOf(columns, clues);
      expect(found.length).toBe(Math.min(all.length, 2));
      for (const solution of found) expect(keeps((value) => solution.get(value))).toBe(true);
      counts.add(found.length);
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(counts.size).toBe(3);
});

test("the generator gives every size from 2x2 to 6x6, and every kind of clue", async () => {
  const levels = Array.from({ length: 450 }, (_, index) => 1 + (index % 9));
  const problems = (await new DomainVerifier(domain).examples([0], levels)).map(
    ({ problem }) => problem,
  );
  expect(new Set(problems.map(({ proposal }) => proposal.split("\n")[0])).size).toBe(25);
  const clues = problems.flatMap(({ proposal }) => proposal.split("\n").slice(1).map(readClue));
  expect(new Set(clues.map(({ kind }) => kind))).toEqual(new Set(KINDS));
  for (const { prompt, key } of problems.slice(0, 30))
    expect(domain.readProblem(prompt).problem.key).toBe(key);
});

describe("a puzzle", () => {
  const CLUES = [
    "Emil is in house 2.",
    "The one whose pet hops is directly left of Emil.",
    "Dara is next to the dog owner.",
  ];
  const { problem } = validate([2, 2], ...CLUES);

  test("is solved by code, and reads the same in any order", () => {
    expect(problem.solution).toBe("House 1: Dara, rabbit\nHouse 2: Emil, dog");
    expect(validate([2, 2], ...CLUES.toReversed()).problem.prompt).toBe(problem.prompt);
  });

  test.each([
    [[2, 2], ["Emil is the cat owner."], /several solutions/],
    [[2, 2], [...CLUES, "Dara is in house 2."], /no solution/],
    [[2, 3], CLUES, /2 attributes, not 3/],
    [[2, 2], [...CLUES, "Chen is in house 1."], /more values of Name/],
    [[2, 2], [...CLUES, "Dara is not in house 3."], /not there/],
    [[2, 2], [...CLUES, "The dog owner is the one whose pet barks."], /themselves/],
    [[2, 2], [...CLUES, "Dara is happy."], /not a clue/],
    [[7, 2], CLUES, /2 to 6 houses/],
  ])("of size %j with %j is invalid", (size, clues, reason) => {
    expect(validate(size, ...clues).reason).toMatch(reason);
  });

  test.each([
    "So:\n- **House 2:** Emil, Dog.\n- **House 1:** dara, rabbit",
    "House 1: Emil, dog\nNo, wait.\nHouse 1: Pet: rabbit, Name: Dara\nHouse 2: Name=Emil; Pet=dog",
    "| House | Pet | Name |\n|---|---|---|\n| 1 | rabbit | Dara |\n| 2 | dog | Emil |",
    '```json\n{"reasoning": "[1]", "solution": {"House 1": {"Name": " dara", "Pet": "rabbit"}, "House 2": {"pet": "dog", "name": "Emil"}}}\n```',
    '{"header": ["House", "Name", "Pet"], "rows": [["1", "Dara", "rabbit"], ["2", "Emil", "dog"]]}',
    "[['Dara', 'rabbit'], ['Emil', 'dog']]",
    '[{"House": 2, "Name": "Emil", "Pet": "dog"}, {"House": 1, "Name": "Dara", "Pet": "rabbit"}]',
  ])("is answered by %s", (answer) => expect(domain.grade(problem, answer).correct).toBe(true));

  test("a wrong grid still counts its right cells", () => {
    expect(domain.grade(problem, "House 1: Dara, dog\nHouse 2: Emil, rabbit")).toEqual({
      correct: false,
      reason: "2 of 4 cells are right. Pet in house 1 is rabbit.",
      cells: { right: 2, of: 4 },
    });
  });
});

describe("ZebraLogic", () => {
  const header = ["House", "Name", "CarModel"];
  const setOf = (rows) =>
    readProblemSet(
      new File(
        [
          JSON.stringify({
            id: "a",
            size: "2*2",
            puzzle: "Two houses.",
            solution: { header, rows },
          }),
        ],
        "grid.jsonl",
      ),
    );
  const answers = (...completions) =>
    new File(
      [JSON.stringify(completions.map((completion) => ({ index: 0, completion })))],
      "answers.json",
    );

  test("gives puzzle and cell accuracy, without the column of houses", async () => {
    const { set } = await setOf([
      ["1", "Ann", "ford f150"],
      ["2", "Bo", "tesla model 3"],
    ]);
    const [{ answer, question }] = set.problems;
    expect(question).not.toMatch(/Ann|ford/);
    const graded = await gradeAnswers(
      set,
      answers(answer.toUpperCase(), answer.replace("Bo", "Al"), ""),
    );
    expect(graded).toMatchObject({ accuracy: 1 / 3, cellAccuracy: 7 / 12 });
  });

  test("a masked edition is read, and says why it cannot be graded", async () => {
    const { set, rule } = await setOf(Array(2).fill(["___", "___", "___"]));
    expect([set.format, rule]).toEqual(["zebralogic", expect.stringMatching(/masks/)]);
    await expect(gradeAnswers(set, answers(set.problems[0].answer))).rejects.toThrow(
      /masks the cells/,
    );
  });
});
