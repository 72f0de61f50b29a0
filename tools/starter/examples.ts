// Prints the optimize starter model's training set as JSON Lines of {prompt, completion, untaught}.
// `untaught` lists the character offsets of the completion's tokens that carry no loss.
import loadHighs from "highs";
import type { Context, Problem } from "../../src/domains/domain.ts";
import { readStatement, splitSentences } from "../../src/domains/optimize/grammar.ts";
import { Optimize } from "../../src/domains/optimize/index.ts";
import type { Setting } from "../../src/domains/optimize/scenarios.ts";
import { DomainVerifier } from "../../src/domains/verifier.ts";
import { Random } from "../../src/rl/random.ts";
import { MAX_HELD_OUT, settingsSchema } from "../../src/run/settings.ts";

const SOLVED_EXAMPLES = 70_000;
const POSED_EXAMPLES = 50_000;
/** How often the relation (<=, >= or =) is taught where its wording is not a plain one. */
const TAUGHT_SHARE = 0.002;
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

function untaughtRelations(context: Context, { proposal, solution }: Problem): number[] {
  const sentences = splitSentences(proposal);
  const relations = [...solution.matchAll(/[<>]?=/g)].slice(-sentences.length);
  return sentences.flatMap((sentence, index) => {
    const statement = readStatement(sentence, context.data as Setting);
    if (typeof statement === "string") throw new Error(statement);
    return statement.wording.plain || random.float() < TAUGHT_SHARE ? [] : relations[index].index;
  });
}

for (const { context, problem } of await draw("solved", SOLVED_EXAMPLES, () => 1)) {
  const untaught = untaughtRelations(context, problem);
  console.log(JSON.stringify({ prompt: problem.prompt, completion: problem.solution, untaught }));
}
// The Scaffolder starts out writing short problems, so that any growth is its own doing.
for (const { context, problem } of await draw("posed", POSED_EXAMPLES, (level) => 0.6 ** level)) {
  console.log(
    JSON.stringify({ prompt: context.prompt, completion: problem.proposal, untaught: [] }),
  );
}
