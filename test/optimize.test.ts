import * as fc from "fast-check";
import loadHighs from "highs";
import { describe, expect, test } from "vitest";
import { readLpFile } from "../src/domains/optimize/lp-file.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";

const domain = await DOMAINS.optimize();
const base = {
  sense: "Maximize",
  objective: { wheat: 5, corn: 3, oats: 4 },
  constraints: [{ terms: { wheat: 1, corn: 1, oats: 1 }, relation: "<=", bound: 90 }],
  integers: [],
  binaries: [],
};
const context = {
  text: "A farm.",
  data: {
    variables: ["wheat", "corn", "oats"],
    unit: "acres",
    resources: ["crates"],
    base,
    ceiling: 200,
    scale: 1,
  },
};

const model = (objective, ...lines) => [objective, "Subject To", ...lines, "End"].join("\n");
const wrongFor = (reason) => ({
  correct: false,
  reason,
  ...(/^(Nothing|Its objective)/.test(reason) && { dropped: true }),
});

describe("proposals", () => {
  test.each([
    ["The corn must not go beneath 12 acres.", "corn >= 12"],
    ["the amount of OATS is capped at 7 acres.\n", "oats <= 7"],
    ["The corn must be Fifteen acres or fewer.", "corn <= 15"],
    ["The corn can be as little as three times the oats.", "corn - 3 oats >= 0"],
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
    ["Never split acres of corn. The corn comes only in whole acres.", /twice/],
    [
      "Choose corn or oats, never both. The corn must reach 5 acres. The oats must reach 5 acres.",
      /infeasible/,
    ],
    [
      "Never split acres of corn. Never split acres of oats. With 2 crates per acre of oats and 6 for corn, the total must equal 121.",
      /infeasible/,
    ],
    ["The corn must be at most 5 acres. ".repeat(17), /more than 16/],
  ])("refuses %j", (proposal, reason) => {
    expect(domain.validate(context, proposal)).toMatchObject({
      valid: false,
      reason: expect.stringMatching(reason),
    });
  });

  test("one that can be answered without reading it is marked as guessable", () => {
    const guessable = (text) => domain.validate(context, text).guessable;
    expect(guessable("Each acre of corn after the first 90 costs 2 dollars extra.")).toBe(true);
    expect(guessable("The corn must reach 95 acres.")).toBeUndefined();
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

  test.each([
    ["without the redundant constraint", model(OBJECTIVE, TOTAL, CORN, RATIO)],
    [
      "in another order and scale",
      model("Minimize\n-2 oats - 2.5 wheat - 1.5 corn", "4 corn <= 2 oats", "-corn >= -20", TOTAL),
    ],
    ["with a row that is all but void", model(OBJECTIVE, TOTAL, CORN, RATIO, "1e-30 wheat <= 9")],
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
      "wheat <= 20 rules out plans that are allowed.",
    ],
    [
      "whole numbers",
      model(OBJECTIVE, TOTAL, CORN, RATIO, "General", "corn"),
      "corn need not be a whole number.",
    ],
    [
      "a stray variable that earns",
      model(`${OBJECTIVE} + rye`, TOTAL, CORN, RATIO, "rye <= 4"),
      "Its objective overrates some plans.",
    ],
    [
      "a broken line",
      model(OBJECTIVE, TOTAL, "corn oats <= 4"),
      'Not an LP file: "corn oats" is not a sum of terms.',
    ],
    [
      "great length",
      model(OBJECTIVE, ...Array(50_000).fill(CORN)),
      "Not an LP file: it is longer than 500000 characters.",
    ],
    ["too many rows", model(OBJECTIVE, ...Array(3000).fill(CORN)), "It is too intricate to check."],
  ])("wrong with %s", (_, answer, reason) => {
    const form = reason.startsWith("Not an LP file") && { malformed: true };
    expect(domain.grade(problem, answer)).toEqual({ ...wrongFor(reason), ...form });
  });

  test("a name that begins like a number is a name", () => {
    expect(readLpFile("Maximize\n2 info + 3e1 eggs\nEnd").objective).toEqual({ info: 2, eggs: 30 });
  });
});

describe("whole numbers, either-or, fixed charges and tiered costs", () => {
  const { problem } = domain.validate(
    context,
    "Never split acres of oats. Use either wheat or corn, but not both. Any oats at all costs a fee of 30 dollars. Each acre of corn after the first 10 costs 2 dollars extra. The oats is capped at 20 acres.",
  );
  const changed = (...pairs) =>
    pairs.reduce((text, [from, to]) => text.replaceAll(from, to), problem.solution);

  test("are written with switches and helper variables", () => {
    expect(problem.solution).toBe(
      model(
        "Maximize\n 5 wheat + 3 corn + 4 oats - 30 oats_on - 2 corn_extra",
        " wheat + corn + oats <= 90",
        " wheat - 200 wheat_on <= 0",
        " corn + 200 wheat_on <= 200",
        " oats - 200 oats_on <= 0",
        " corn - corn_extra <= 10",
        " oats <= 20",
        "General\n oats",
        "Binary\n wheat_on oats_on",
      ),
    );
  });

  test.each([
    ["with any large enough multiplier", ["200", "1000000"], ["1000000 oats_on", "20 oats_on"]],
    ["with other names", ["wheat_on", "y"], ["oats_on", "z"], ["corn_extra", "e"], ["corn", "x2"]],
    [
      "with the switch turned round",
      ["- 200 wheat_on <= 0", "+ 90 wheat_on <= 90"],
      ["+ 200 wheat_on <= 200", "<= 90 wheat_on"],
    ],
    [
      "with a switch for each side",
      ["corn + 200 wheat_on <= 200", "corn <= 90 c\nc + wheat_on <= 1"],
      ["Binary", "Binary c"],
    ],
    [
      "with a variable for each tier",
      ["3 corn", "3 low + high"],
      ["- 2 corn_extra", ""],
      ["corn - corn_extra <= 10", "corn = low + high\nlow <= 10"],
    ],
    [
      "with switches as bounded integers",
      ["Binary", "Bounds\nwheat_on <= 1\noats_on <= 1\nGeneral"],
    ],
    ["with a looser bound that lets in no other whole number", ["oats <= 20", "oats <= 20.9"]],
  ])("right %s", (_, ...pairs) => {
    expect(domain.grade(problem, changed(...pairs))).toMatchObject({ correct: true });
  });

  test.each([
    [["General\n oats", ""], "Nothing makes oats a whole number."],
    [["oats <= 20", "oats <= 21"], "Nothing enforces oats <= 20."],
    [[" corn + 200 wheat_on <= 200", ""], expect.stringMatching(/^Nothing enforces .*wheat_on/)],
    [["wheat_on oats_on", "oats_on"], expect.stringMatching(/^Nothing enforces .*wheat_on/)],
    [
      ["200 wheat_on <= 0", "89 wheat_on <= 0"],
      "wheat - 89 wheat_on <= 0 rules out plans that are allowed.",
    ],
    [[" - 30 oats_on", ""], "Its objective overrates some plans."],
    [["30 oats_on", "31 oats_on"], "The objective is not the problem's."],
    [["corn_extra <= 10", "corn_extra <= 11"], "Its objective overrates some plans."],
    [["Binary", "General"], "It is too intricate to check."],
  ])("wrong with %j", (pair, reason) => {
    expect(domain.grade(problem, changed(pair))).toMatchObject({ correct: false, reason });
  });
});

test("an answer with a row left out is right only if HiGHS finds the same optimum at any prices", async () => {
  const highs = await loadHighs();
  const examples = await new DomainVerifier(domain).examples(["agree"], Array(40).fill(9));
  const best = (text, prices) => {
    const priced = text.replace(/(?<=^M\w+\n)(.*)/, (line) =>
      line.replace(/\d+(?= [a-z]+( |$))/g, () => prices.shift()),
    );
    const { Status, ObjectiveValue } = highs.solve(priced);
    return Status === "Optimal" ? Math.round(1e3 * ObjectiveValue) : Status;
  };
  const verdicts = new Set();
  fc.assert(
    fc.property(
      fc.constantFrom(...examples),
      fc.nat(),
      fc.array(fc.nat(12), { minLength: 6, maxLength: 6 }),
      ({ problem }, pick, prices) => {
        const rows = problem.solution.split("\n").filter((line) => line.includes("="));
        const answer = problem.solution.replace(`\n${rows[pick % rows.length]}\n`, "\n");
        const { correct, dropped } = domain.grade(problem, answer);
        verdicts.add(correct);
        expect(best(problem.solution, [...prices])).toBeTypeOf("number");
        if (correct) expect(best(answer, [...prices])).toBe(best(problem.solution, [...prices]));
        else expect(dropped).toBe(true);
      },
    ),
    { seed: 1, numRuns: 150 },
  );
  expect(verdicts.size).toBe(2);
});
