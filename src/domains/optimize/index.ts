import type { Highs } from "highs";
import type { Random } from "../../rl/random.ts";
import type { Context, Difficulty, Domain, Problem, Validation, Verdict } from "../domain.ts";
import { TooIntricate } from "./cases.ts";
import { gradeModel, outcomesOf, type Reference } from "./grade.ts";
import { drawStatement, readStatement, type Statement, splitSentences } from "./grammar.ts";
import { formatProgram, halfSpaceKey, halfSpaces, type Program } from "./linear.ts";
import { readLpFile } from "./lp-file.ts";
import { drawScenario, type Setting } from "./scenarios.ts";
import { firstOf, Search } from "./search.ts";
import { Solver } from "./solver.ts";

const MAX_CONSTRAINTS = 16;

const invalid = (reason: string) => ({ valid: false, reason }) as const;

function extend(base: Program, statements: Statement[]): Program {
  const sign = base.sense === "Maximize" ? -1 : 1;
  const costs = statements.flatMap(({ costs = {} }) => Object.entries(costs));
  return {
    sense: base.sense,
    objective: {
      ...base.objective,
      ...Object.fromEntries(costs.map(([name, cost]) => [name, sign * cost])),
    },
    constraints: [
      ...base.constraints,
      ...statements.flatMap(({ constraints = [] }) => constraints),
    ],
    integers: statements.flatMap(({ integers = [] }) => integers),
    binaries: [...new Set(statements.flatMap(({ binaries = [] }) => binaries))],
  };
}

/** What a statement says, whatever its wording, and what no other statement may say again. */
function claimsOf(statement: Statement, variables: string[]): { key: string; once: string[] } {
  const { wording, topic, constraints = [], costs = {} } = statement;
  if (wording) {
    const once = halfSpaces(constraints, variables).map(halfSpaceKey).sort();
    return { key: once.join(), once };
  }
  const numbers = [...Object.values(costs), ...constraints.map(({ bound }) => bound)];
  return { key: `${topic} ${numbers}`, once: [topic] };
}

/** Word problems that the Learner turns into linear programs, some with whole numbers. */
export class Optimize implements Domain<Setting, Reference> {
  readonly name = "optimize";
  readonly axes = [{ name: "constraints", min: 1, max: 10 }] as const;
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
        const statement = drawStatement(random, context.data, byTopic.size);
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
    const claims = statements.map((statement) => claimsOf(statement, variables));
    const once = claims.flatMap((claim) => claim.once);
    if (new Set(once).size < once.length) return invalid("It states a constraint twice.");
    const solution = formatProgram(extend(base, statements));
    const model = readLpFile(solution);
    const search = new Search(this.solver, variables.length + 1);
    let outcome: number[] | undefined;
    try {
      const { cases, integers } = outcomesOf(model, { variables, scale: 1 });
      outcome = firstOf(cases, (rows) => search.find(rows, [], integers));
    } catch (error) {
      if (error instanceof TooIntricate) return invalid("It is too intricate to check.");
      throw error;
    }
    if (!outcome) return invalid("The problem is infeasible.");
    const proposal = statements.map(({ sentence }) => sentence).join(" ");
    const problem = {
      proposal,
      prompt: `Write as an LP file:\n${context.text} ${proposal}`,
      solution,
      key: [context.text, ...claims.map(({ key }) => key).sort()].join("|"),
      level: statements.length,
      traits: statements.map(({ wording, kind }) => wording?.phrase ?? kind),
      data: { variables, model, outcome },
    };
    if (this.grade(problem, formatProgram(base)).correct) {
      return { ...invalid("Its constraints rule nothing out."), guessable: true };
    }
    return { valid: true, problem };
  }
}
