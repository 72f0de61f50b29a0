/** The Scaffolder adds any constraint to a real problem. Code checks what it can, and a judge the rest. */
import { Random, type SeedPath } from "../../rl/random.ts";
import { oneLine } from "../dialogue.ts";
import type { Context, Domain, Problem, Validation, Verdict } from "../domain.ts";
import type { ProblemSet } from "../sets/problem-set.ts";
import { DomainVerifier } from "../verifier.ts";
import { INSTRUCTION, OPTIMIZE_FORMATS } from "./formats.ts";
import { judging } from "./grade.ts";
import { splitSentences } from "./grammar.ts";
import { readLpFile } from "./lp-file.ts";
import { askingForConstraints } from "./scenarios.ts";
import type { Solver } from "./solver.ts";

/** One in this many of the file's problems is held out, and graded by its label. */
const HELD_OUT = 5;
const FREE_TEXT = "free text";

function splitSet(set: ProblemSet) {
  if (!(set.format in OPTIMIZE_FORMATS) && set.format !== "table")
    throw new Error(`${set.name} does not hold optimization problems.`);
  const isHeldOut = (question: string) => new Random("free", question).uint32() % HELD_OUT === 0;
  const problems = set.problems.filter(({ question }) => isHeldOut(question));
  const bases = set.problems.flatMap(({ question }) => (isHeldOut(question) ? [] : question));
  if (!problems.length || !bases.length)
    throw new Error(`${set.name} has too few problems to hold one in ${HELD_OUT} out.`);
  return { heldOut: { ...set, problems }, bases };
}

/** Its examples, such as the warm-up's, are still the generator's. */
export class FreeTextVerifier extends DomainVerifier {
  private readonly bases: string[];
  private readonly maxLevel: number;

  constructor(
    domain: Domain,
    private readonly solver: Solver,
    set: ProblemSet,
  ) {
    const { heldOut, bases } = splitSet(set);
    super(domain, { heldOut });
    this.bases = bases;
    this.maxLevel = domain.axes[0].max;
  }

  override async contexts(seed: SeedPath, count: number): Promise<Context[]> {
    const random = new Random("contexts", ...seed);
    return Array.from({ length: count }, () => {
      const text = random.pick(this.bases);
      return { text, prompt: askingForConstraints(text), data: null };
    });
  }

  override async validate({ text }: Context, proposals: string[]): Promise<Validation[]> {
    return proposals.map(oneLine).map((proposal): Validation => {
      const sentences = splitSentences(proposal).filter((one) => /\p{L}/u.test(one));
      if (sentences.every((sentence) => oneLine(text).includes(sentence)))
        return { valid: false, reason: "It adds no constraint." };
      const prompt = `${INSTRUCTION}\n${text} ${proposal}`;
      const level = Math.min(sentences.length, this.maxLevel);
      const posed = { proposal, prompt, solution: "", key: prompt, level, traits: sentences };
      return { valid: true, problem: { ...posed, data: FREE_TEXT } };
    });
  }

  override async grade(problems: Problem[], answers: string[][]): Promise<Verdict[][]> {
    const verdicts: Verdict[][] = [];
    for (const [index, problem] of problems.entries()) {
      verdicts[index] =
        problem.data === FREE_TEXT
          ? answers[index].map((answer) => judging(() => this.solve(answer)))
          : (await super.grade([problem], [answers[index]]))[0];
    }
    return verdicts;
  }

  private solve(answer: string): Verdict {
    const model = readLpFile(answer);
    const optimum = model.stated ? this.solver.optimum(model) : "without constraints";
    if (typeof optimum !== "number") return { correct: false, reason: `It is ${optimum}.` };
    const result = `Its optimum is ${Number(optimum.toPrecision(10))}.`;
    return { correct: false, reason: "No judge has ruled on it.", toJudge: result };
  }
}
