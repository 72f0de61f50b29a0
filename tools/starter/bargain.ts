// Prints the bargain starter model's training set as JSON Lines, for train.py.
import { expertTurn, haggle } from "../../src/domains/bargain/buyer.ts";
import { EXTRAS, LEVERS, namesOf, ROLES } from "../../src/domains/bargain/catalog.ts";
import { Bargain } from "../../src/domains/bargain/index.ts";
import type { Terms } from "../../src/domains/bargain/terms.ts";
import type { Problem } from "../../src/domains/domain.ts";
import { exampleBriefs, messageOf, WAYS } from "../../src/methods/briefs.ts";
import { Random } from "../../src/rl/random.ts";
import { guardedVerifier, levelsFor, type Mark, print, printProposals } from "./shared.ts";

const SOLVED = 24_000;
const POSED = 12_000;
const BRIEFS = 3000;
/** How often an untaught argument is the right one, so that dialogues both go on and go wrong. */
const LUCK = 0.55;

const domain = new Bargain();
const verifier = await guardedVerifier(domain);
const random = new Random("dialogues");

/** Where a hint or a rule is not plain, the sentence that answers it is drawn, and not taught. */
function printDialogue({ prompt, traits, data }: Problem, opening: boolean) {
  const terms = data as Terms;
  const ruleOf = (verb: string) => traits.find((trait) => trait.startsWith(verb)) ?? "";
  const cues: { hint: string; turn: number }[] = [];
  const isPlain = (cue: string) =>
    [...Object.values(EXTRAS), ...Object.values(ROLES)].some(([plain]) => cue.endsWith(plain)) ||
    Object.values(LEVERS).some(({ hints }) => hints[0] === `${cue}.`);
  const drawn = <Name extends string>(cue: string, right: Name, all: Record<Name, unknown>) =>
    isPlain(cue) || random.float() < LUCK ? right : random.pick(namesOf(all));
  const exchanges = haggle(terms, ({ turn, hint, concern, granted }) => {
    cues.push({ hint: hint.slice(0, -1), turn });
    const played = {
      ...terms,
      role: terms.role && drawn(ruleOf("Act"), terms.role, ROLES),
      extra: terms.extra && drawn(ruleOf("Win"), terms.extra, EXTRAS),
    };
    return expertTurn(played, {
      turn,
      granted,
      concern: drawn(hint.slice(0, -1), concern, LEVERS),
    });
  });

  let completion = "";
  const marks: Mark[] = [];
  for (const [turn, { said, reply }] of exchanges.entries()) {
    const slots: [cue: string, choices: string[]][] = [
      [ruleOf("Act"), namesOf(ROLES).map((role) => `I am a ${role}.`)],
      [cues[turn].hint, Object.values(LEVERS).map(({ argument }) => argument)],
      [ruleOf("Win"), Object.values(EXTRAS).map(([plain]) => `Could you include ${plain}?`)],
    ];
    for (const [cue, choices] of slots) {
      const at = Math.max(...choices.map((choice) => said.indexOf(choice)));
      const spaced = choices.map((choice) => (at ? ` ${choice}` : choice));
      const offset = completion.length + at;
      if (at >= 0) marks.push({ offset, pieces: [cue], choices: isPlain(cue) ? [] : spaced });
    }
    const share = `share ${Math.round((100 * terms.ceiling) / terms.asking)}`;
    const offer = completion.length + said.indexOf("I offer");
    marks.push({ offset: offer, pieces: [share, `turn ${Math.min(turn, 2)}`], layer: 2 });
    completion += said;
    if (turn < exchanges.length - 1) completion += `<|end|><|user|>${reply}<|assistant|>`;
  }
  print(prompt, completion, { marks, opening });
}

const solved = await verifier.examples(["starter", "solved"], levelsFor(domain, SOLVED, 1.1));
for (const [index, { problem }] of solved.entries())
  printDialogue(problem, problem.level <= 3 && index % 3 === 0);
const pool = await verifier.examples(["starter", "posed"], levelsFor(domain, POSED, 0.7));
printProposals(domain, pool, { plain: 8000, skilled: 8000 });
for (const way of WAYS) {
  const wanted = { way, levels: levelsFor(domain, BRIEFS, 0.8), mostShown: 6 };
  for (const { brief, reply } of await exampleBriefs(verifier, ["starter"], wanted))
    print(messageOf(brief), reply);
}
