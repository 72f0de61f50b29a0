import type { Highs } from "highs";
import type { Random } from "../../rl/random.ts";
import type { Context, Difficulty, Domain, Problem, Validation, Verdict } from "../domain.ts";
import { gradeModel, type Reference, regionOf } from "./grade.ts";
import { drawStatement, readStatement, type Statement, splitSentences } from "./grammar.ts";
import { ascent, formatProgram, halfSpaceKey, halfSpaces } from "./linear.ts";
import { drawScenario, type Setting } from "./scenarios.ts";
import { Solver } from "./solver.ts";

const MAX_CONSTRAINTS = 12;

const invalid = (reason: string) => ({ valid: false, reason }) as const;

/** Word problems that the Learner turns into linear programs. */
export class Optimize implements Domain<Setting, Reference> {
  readonly name = "optimize";
  readonly axes = [{ name: "constraints", min: 1, max: 6 }] as const;
  private readonly solver: Solver;

  constructor(highs: Highs) {
    this.solver = new Solver(highs);
  }

  context(random: Random): Context<Setting> {
    const { text, setting } = drawScenario(random);
    return { text, prompt: `Add constraints:\n${text}`, data: setting };
  }

  generate(random: Random, context: Context<Setting>, difficulty: Difficulty): Problem<Reference> {
    for (;;) {
      const byTopic = new Map<string, Statement>();
      while (byTopic.size < difficulty.constraints) {
        const statement = drawStatement(random, context.data);
        if (!byTopic.has(statement.topic)) byTopic.set(statement.topic, statement);
      }
      const validation = this.pose(context, [...byTopic.values()]);
      if (validation.valid) return validation.problem;
    }
  }

  validate(context: Context<Setting>, proposal: string): Validation<Reference> {
    const sentences = splitSentences(proposal);
    if (!sentences[0]) return invalid("It adds no constraint.");
    if (sentences.length > MAX_CONSTRAINTS) {
      return invalid(`It adds more than ${MAX_CONSTRAINTS} constraints.`);
    }
    const statements: Statement[] = [];
    for (const sentence of sentences) {
      const statement = readStatement(sentence, context.data);
      if (typeof statement === "string") return invalid(statement);
      statements.push(statement);
    }
    return this.pose(context, statements);
  }

  grade(problem: Problem<Reference>, answer: string): Verdict {
    return gradeModel(this.solver, problem.data, answer);
  }

  private pose(context: Context<Setting>, statements: Statement[]): Validation<Reference> {
    const { variables, base } = context.data;
    const added = statements.map(({ constraint }) => constraint);
    const addedSpaces = halfSpaces(added, variables);
    const keys = addedSpaces.map(halfSpaceKey).sort();
    if (new Set(keys).size < keys.length) return invalid("It states a constraint twice.");
    const program = { ...base, constraints: [...base.constraints, ...added] };
    const solution = this.solver.maximize(ascent(program, variables), regionOf(program, variables));
    if (solution.status !== "optimal") return invalid(`The problem is ${solution.status}.`);
    // Such a problem could be solved without reading what the Scaffolder wrote.
    const baseRegion = regionOf(base, variables);
    if (addedSpaces.every((space) => this.solver.implies(baseRegion, space))) {
      return invalid("Its constraints rule nothing out.");
    }
    const proposal = statements.map(({ sentence }) => sentence).join(" ");
    const problem = {
      proposal,
      prompt: `Write as an LP file:\n${context.text} ${proposal}`,
      solution: formatProgram(program),
      key: [context.text, ...keys].join("|"),
      level: statements.length,
      data: { variables, program, optimum: solution.point },
    };
    return { valid: true, problem };
  }
}
