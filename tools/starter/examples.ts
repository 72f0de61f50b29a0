// Prints the optimize starter model's training set as JSON Lines, for train.py.
import loadHighs from "highs";
import type { Context, Problem } from "../../src/domains/domain.ts";
import { readStatement, splitSentences } from "../../src/domains/optimize/grammar.ts";
import { Optimize } from "../../src/domains/optimize/index.ts";
import type { Setting } from "../../src/domains/optimize/scenarios.ts";
import { WORDINGS } from "../../src/domains/optimize/wordings.ts";
import { DomainVerifier } from "../../src/domains/verifier.ts";
import { Random } from "../../src/rl/random.ts";
import { MAX_HELD_OUT, settingsSchema } from "../../src/run/settings.ts";

const SOLVED_EXAMPLES = 60_000;
const POSED_EXAMPLES = 36_000;
const LEVELS = [1, 2, 3, 4, 5, 6];

const verifier = new DomainVerifier(new Optimize(await loadHighs()));
for (const split of settingsSchema.shape.evalSplit.unwrap().options) {
  await verifier.holdOut(split, MAX_HELD_OUT);
}
const random = new Random("starter");

function draw(name: string, count: number, weightOf: (level: number) => number) {
  const levels = Array.from({ length: count }, () => random.weighted(LEVELS, weightOf));
  return verifier.examples(["starter", name], levels);
}

/** For each added constraint: where its <=, >= or = is in the solution, and how it was worded. */
function relationsOf(context: Context, { proposal, solution }: Problem) {
  const sentences = splitSentences(proposal);
  const symbols = [...solution.matchAll(/[<>]?=/g)].slice(-sentences.length);
  return sentences.map((sentence, index) => {
    const statement = readStatement(sentence, context.data as Setting);
    if (typeof statement === "string") throw new Error(statement);
    const { wording } = statement;
    return {
      offset: symbols[index].index,
      wording: WORDINGS.indexOf(wording),
      taught: wording.plain,
    };
  });
}

const print = (prompt: string, completion: string, relations: object[] = []) =>
  console.log(JSON.stringify({ prompt, completion, relations }));

for (const { context, problem } of await draw("solved", SOLVED_EXAMPLES, () => 1)) {
  print(problem.prompt, problem.solution, relationsOf(context, problem));
}
// The Scaffolder starts out writing short problems, so that any growth is its own doing.
for (const { context, problem } of await draw("posed", POSED_EXAMPLES, (level) => 0.6 ** level)) {
  print(context.prompt, problem.proposal);
}
