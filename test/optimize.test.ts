import { describe, expect, test } from "vitest";
import { readLpFile } from "../src/domains/optimize/lp-file.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";

const domain = await DOMAINS.optimize();
const base = {
  sense: "Maximize",
  objective: { wheat: 5, corn: 3, oats: 4 },
  constraints: [{ terms: { wheat: 1, corn: 1, oats: 1 }, relation: "<=", bound: 90 }],
};
const context = {
  text: "A farm.",
  data: { variables: ["wheat", "corn", "oats"], unit: "acres", resources: ["crates"], base },
};

describe("proposals", () => {
  test.each([
    ["The corn must not go beneath 12 acres.", "corn >= 12"],
    ["the amount of OATS is capped at 7 acres.\n", "oats <= 7"],
    ["The sum of corn and oats is pinned at 40 acres.", "corn + oats = 40"],
    ["The lead of oats over wheat has a floor of 5 acres.", "oats - wheat >= 5"],
    ["The wheat must be 3 times the corn or less.", "wheat - 3 corn <= 0"],
    ["The amount of the oats must reach 2 times the amount of corn.", "oats - 2 corn >= 0"],
    [
      "With 2 crates per acre of oats and 6 for corn, the total must fit inside 120.",
      "2 oats + 6 corn <= 120",
    ],
  ])("%s", (sentence, constraint) => {
    expect(domain.validate(context, sentence).problem.solution).toBe(
      `Maximize\n 5 wheat + 3 corn + 4 oats\nSubject To\n wheat + corn + oats <= 90\n ${constraint}\nEnd`,
    );
  });

  test.each([
    ["", /adds no constraint/],
    ["Plant lots of corn.", /not a constraint/],
    ["The rye must be at most 5 acres.", /has no rye/],
    ["The corn must be at most 5 liters.", /measure in acres/],
    ["The sum of corn and corn must be at most 5 acres.", /names corn twice/],
    [
      "The corn must be at most 5 acres. The corn is capped at 5 acres.",
      /states a constraint twice/,
    ],
    ["The corn must be at most 5 acres. The corn must reach 6 acres.", /infeasible/],
    ["The corn must be at most 95 acres.", /rule nothing out/],
    ["The corn must be at most 5 acres. ".repeat(13), /more than 12/],
  ])("refuses %j", (proposal, reason) => {
    expect(domain.validate(context, proposal)).toEqual({
      valid: false,
      reason: expect.stringMatching(reason),
    });
  });

  test("an unbounded problem is invalid, though HiGHS gives it a value", () => {
    const open = { ...context, data: { ...context.data, base: { ...base, constraints: [] } } };
    expect(domain.validate(open, "The corn must be at most 5 acres.").reason).toMatch(/unbounded/);
  });

  test("the key ignores wording and order", () => {
    const key = (text) => domain.validate(context, text).problem.key;
    expect(key("The corn must reach 5 acres. The oats is capped at 9 acres.")).toBe(
      key("The oats must be 9 acres or less. The amount of corn has a floor of 5 acres."),
    );
  });
});

describe("answers", () => {
  // The limit on corn is slack at the optimum, and the limit on the sum follows from the total.
  const { problem } = domain.validate(
    context,
    "The corn must be at most 20 acres. The oats must be at least 2 times the corn. The sum of corn and oats must be at most 95 acres.",
  );
  const [OBJECTIVE, TOTAL, CORN, RATIO] = [
    "Maximize\n5 wheat + 3 corn + 4 oats",
    "wheat + corn + oats <= 90",
    "corn <= 20",
    "oats - 2 corn >= 0",
  ];
  const model = (objective, ...lines) => [objective, "Subject To", ...lines, "End"].join("\n");

  test.each([
    ["without the redundant constraint", model(OBJECTIVE, TOTAL, CORN, RATIO)],
    [
      "in another order and scale",
      model("Minimize\n-2 oats - 2.5 wheat - 1.5 corn", "4 corn <= 2 oats", "-corn >= -20", TOTAL),
    ],
    ["with other names", "max: 3x + 5 y + 4*z\nst\nx + y + z <= 90\nx <= 20\nz >= 2x\nend"],
    [
      "with labels, bounds and comments",
      model(
        OBJECTIVE.replace("\n", "\n obj: "),
        `c1: ${TOTAL} \\ land`,
        RATIO,
        "Bounds",
        "0 <= corn <= 20",
        "wheat <= +inf",
      ),
    ],
    [
      "in prose, a fence, capitals and CRLF",
      `Here it is:\n\`\`\`lp\n${model(OBJECTIVE, TOTAL, CORN, RATIO).toUpperCase()}\n\`\`\`\nDone.`.replaceAll(
        "\n",
        "\r\n",
      ),
    ],
  ])("right %s", (_, answer) => {
    expect(domain.grade(problem, answer).correct).toBe(true);
  });

  test.each([
    ["a slack constraint dropped", model(OBJECTIVE, TOTAL, RATIO), "Nothing enforces corn <= 20."],
    [
      "a slack constraint tightened",
      model(OBJECTIVE, TOTAL, "corn <= 19", RATIO),
      "corn <= 19 rules out plans that are allowed.",
    ],
    [
      "a relation flipped",
      model(OBJECTIVE, TOTAL, "corn >= 20", RATIO),
      "corn >= 20 rules out plans that are allowed.",
    ],
    ["no constraints", model(OBJECTIVE), "Nothing enforces wheat + corn + oats <= 90."],
    [
      "a free variable",
      model(OBJECTIVE, TOTAL, CORN, RATIO, "Bounds", "corn free"),
      "Nothing enforces corn >= 0.",
    ],
    [
      "the other sense",
      model(OBJECTIVE.replace("Max", "Min"), TOTAL, CORN, RATIO),
      "The objective is not the problem's.",
    ],
    [
      "the names swapped",
      model("Maximize\n5 corn + 3 wheat + 4 oats", TOTAL, "wheat <= 20", "oats >= 2 wheat"),
      "The objective is not the problem's.",
    ],
    [
      "whole numbers",
      model(OBJECTIVE, TOTAL, CORN, RATIO, "General", "corn"),
      "It asks for whole numbers; the problem does not.",
    ],
    [
      "a stray variable",
      model(OBJECTIVE, TOTAL, CORN, RATIO, "rye <= 4"),
      "It has 4 variables; the problem has 3.",
    ],
    [
      "a broken line",
      model(OBJECTIVE, TOTAL, "corn oats <= 4"),
      'Not an LP file: "corn oats" is not a sum of terms.',
    ],
    [
      "great length",
      model(OBJECTIVE, ...Array(3000).fill(CORN)),
      "Not an LP file: it is longer than 20000 characters.",
    ],
  ])("wrong with %s", (_, answer, reason) => {
    expect(domain.grade(problem, answer)).toEqual({ correct: false, reason });
  });

  test("a name that begins like a number is a name", () => {
    expect(readLpFile("Maximize\n2 info + 3e1 eggs\nEnd").objective).toEqual({ info: 2, eggs: 30 });
  });
});
