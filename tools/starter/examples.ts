// Prints the optimize starter model's training set as JSON Lines of {prompt, completion}.
import loadHighs from "highs";
import { Optimize } from "../../src/domains/optimize/index.ts";
import { WORDINGS } from "../../src/domains/optimize/wordings.ts";
import { DomainVerifier } from "../../src/domains/verifier.ts";
import { Random } from "../../src/rl/random.ts";

const LEARNER_EXAMPLES = 70_000;
const SCAFFOLDER_EXAMPLES = 50_000;
/** The share of a solved example's sentences that use a wording other than a plain one. */
const RARE_SHARE = 0.002;
const HELD_OUT = 6_000;
const LEVELS = [1, 2, 3, 4, 5, 6];

const highs = await loadHighs();
const plainCount = WORDINGS.filter(({ plain }) => plain).length;
const solved = new DomainVerifier(
  new Optimize(highs, ({ plain }) =>
    plain ? (1 - RARE_SHARE) / plainCount : RARE_SHARE / (WORDINGS.length - plainCount),
  ),
);
const posed = new DomainVerifier(new Optimize(highs));
for (const verifier of [solved, posed]) {
  for (const split of ["test", "tune"]) await verifier.holdOut(split, HELD_OUT);
}

const random = new Random("starter levels");
const levels = (count: number, weightOf: (level: number) => number) =>
  Array.from({ length: count }, () => random.weighted(LEVELS, weightOf));
const print = (prompt: string, completion: string) =>
  console.log(JSON.stringify({ prompt, completion }));

for (const { problem } of await solved.examples(
  ["starter", "solved"],
  levels(LEARNER_EXAMPLES, () => 1),
)) {
  print(problem.prompt, problem.solution);
}
// The Scaffolder starts out writing short problems, so that growth is its own doing.
for (const { context, problem } of await posed.examples(
  ["starter", "posed"],
  levels(SCAFFOLDER_EXAMPLES, (level) => 0.6 ** level),
)) {
  print(context.prompt, problem.proposal);
}
