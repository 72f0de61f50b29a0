import * as fc from "fast-check";
import { expect, test } from "vitest";
import { LpSyntaxError } from "../src/domains/optimize/expression.ts";
import { readLpFile } from "../src/domains/optimize/lp-file.ts";
import { loadSolver } from "../src/domains/optimize/solver.ts";

const solver = await loadSolver();
const optimum = (text) => solver.optimum(readLpFile(text));

// Every part counts: without the first row it is 3,050, the second 2,900, and whole numbers 2,754.
const FILE =
  "Maximize\n obj: 3 x + 2 y\nSubject To\n c1: x + y <= 1000.5\n c2: x - 3 y <= 5\nGeneral\n x y\nEnd";
const BEST = 2751;
const body = (objective, ...rows) =>
  `${objective}\nSubject To\n${rows.join("\n")}\nGeneral\nx y\nEnd`;

const WRITINGS = {
  "a plain file": FILE,
  "one line": FILE.replaceAll("\n", " "),
  "CR line ends": FILE.replaceAll("\n", "\r"),
  "rows over several lines": body(
    "Maximize\n3 x\n+ 2 y",
    "c1: x\n + y\n <= 1000.5",
    "c2: x -\n3 y <=\n5",
  ),
  "a draft, prose and then a block": `Maximize the profit, so:\n\`\`\`\nMaximize\nx\n\`\`\`\nBetter:\n\`\`\`lp\n${FILE}\n\`\`\`\nMinimize effort.`,
  "prose that begins like an objective": `Maximize the profit.\nMaximize profit\n\n${FILE}\nThat is all.`,
  "thoughts first": `<think>\n\`\`\`\nMinimize\nx\n\`\`\`\n</think>\n<answer>${FILE}</answer>`,
  "no End, and prose after": `${FILE.replace("End", "")}\nThis model is solved by x and y.`,
  "lp_solve's format":
    "/* profit */\nmax: 3x + 2y;\nc1: x + y <= 1000.5; // room\nc2: x - 3y <= 5;\nint x, y;",
  Markdown:
    "### Maximize\nZ = 3x + 2y\n\n**Subject to:**\n- Floor space: x + y ≤ 1,000.5\n- x − 3y ≤ 5 (the mix)\n- x, y ≥ 0 and integer",
  "a numbered list":
    "Objective: Maximize total profit = 3*x + 2*y\nConstraints:\n1. x + y <= 1000.5\n2. x <= 3*y + 5\n3. x and y are integers.",
  LaTeX: body("Maximize $3 \\cdot x + 2y$", "\\( x + y \\leq 1000.5 \\)", "$x - 3y \\le 5$"),
  "brackets and fractions": body("max 2 (x + y) + x", "(x + y) / 2 <= 500.25", "1/3 x - y <= 5/3"),
  "a row that starts with a minus": body("max 3x + 2y", "- x - y >= -1000.5", "- x + 3 y >= -5"),
  "a sign after a plus": FILE.replace("x - 3 y", "x + -3 y"),
  "a remark between rows": FILE.replace(" c2:", "\nNow for the mix of both\n c2:"),
  "a row labelled bound": FILE.replace("c1:", "bound:"),
  comments: FILE.replace(
    "Subject To",
    "\\* all\nrows *\\\nSubject To \\ less than x <= 1\n# x <= 2",
  ),
  "indexed names": FILE.replace(/\bx\b/g, "x[1, 2]").replace(/\by\b/g, "x_{2,1}"),
  "dotted and foreign names": FILE.replace(/\bx\b/g, "make.a").replace(/\by\b/g, "café"),
  "names that differ in case alone": FILE.replace(/\by\b/g, "X"),
  "one name in either case": FILE.replace("c1: x", "c1: X"),
  "names and labels like headings": FILE.replace("c1:", "max:")
    .replace("c2: x", "gen")
    .replace(/\bx\b/g, "gen")
    .replace("gen y", "y gen"),
  "a constant in the objective": FILE.replace("2 y", "2 y + 10 - 4 - 6"),
};

test.each(Object.entries(WRITINGS))("a model is read from %s", (_, text) => {
  expect(optimum(text)).toBeCloseTo(BEST, 6);
});

test.each([
  ["max: x + 7; x <= 2;", 9],
  ["min\nx\nst\nx + y >= -9\ny <= 0\nbounds\nx free\nend", -9],
  ["min\nx\nst\nx + y >= -9\nbounds\n-4 <= x <= 8\nend", -4],
  ["max\n5 a + 4 b\ns.t.\na + b <= 1.5\nbinary\na b\nend", 5],
  ["max: x; x <= 1; x >= 2;", "infeasible"],
  ["max: x; x >= 2;", "unbounded"],
  ["max: x + y; x - y >= 2; int x;", "unbounded"],
  ["max: x + y; 2 x = 1; int x;", "infeasible"],
])("%j gives %s", (text, wanted) => {
  expect(optimum(text)).toBe(wanted);
});

test.each([
  ["The answer is 12.", /no Maximize or Minimize/],
  ["max: x * y; x <= 1;", /not linear/],
  ["max: x; x / 0 <= 1;", /divides by zero/],
  ["max: x; [ x ^ 2 ] <= 1;", /not a sum of terms/],
  ["Maximize\nx\nSubject To\nx + y\nx <= 4\nEnd", /"x \+ y" has no/],
  ["Maximize\nx\nSubject To\nx <= 4\nSemi-continuous\nx\nEnd", /not supported/],
  [`max: ${"(".repeat(99)}x${")".repeat(99)};`, /nested too deeply/],
])("%j is refused", (text, message) => {
  expect(() => readLpFile(text)).toThrow(message);
});

test("damaged text is read or refused, and never breaks the solver", () => {
  const pieces = fc.constantFrom(
    "",
    "-",
    "1e999",
    "1e16 ",
    "\n",
    "=",
    "(",
    ";",
    ":",
    "inf",
    "__proto__",
    "```",
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...Object.values(WRITINGS)),
      fc.nat(130),
      fc.nat(9),
      pieces,
      (text, at, cut, piece) => {
        try {
          expect(optimum(text.slice(0, at) + piece + text.slice(at + cut))).not.toBeNaN();
        } catch (error) {
          expect([LpSyntaxError.name, "TooIntricate"]).toContain(error.constructor.name);
        }
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
