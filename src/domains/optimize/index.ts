import type { Random } from "../../rl/random.ts";
import type { Context, Difficulty, Domain, Problem, Validation, Verdict } from "../domain.ts";
import type { Question } from "../sets/format.ts";
import { TooIntricate } from "./cases.ts";
import { adoptScenario } from "./file-scenarios.ts";
import { INSTRUCTION } from "./formats.ts";
import { gradeModel, judging, type Reference, referenceTo } from "./grade.ts";
import { drawStatement, readStatement, type Statement, splitSentences } from "./grammar.ts";
import { coefficientOf, formatProgram, halfSpaceKey, halfSpaces, type Program } from "./linear.ts";
import { readLpFile, tryLpFile } from "./lp-file.ts";
import {
  askingForConstraints,
  drawScenario,
  readScenario,
  type Scene,
  type Setting,
} from "./scenarios.ts";
import { LpGrader } from "./set-grader.ts";
import type { Solver } from "./solver.ts";

const MAX_CONSTRAINTS = 16;
/** Draws of constraints for one context. The generator's own contexts need a few dozen at most. */
const MAX_DRAWS = 500;

const invalid = (reason: string) => ({ valid: false, reason }) as const;

const contextOf = ({ text, setting }: Scene): Context<Setting> => ({
  text,
  prompt: askingForConstraints(text),
  data: setting,
});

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
    integers: [...base.integers, ...statements.flatMap(({ integers = [] }) => integers)],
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

function readStatements(text: string, setting: Setting): Statement[] | string {
  const sentences = splitSentences(text).filter(Boolean);
  if (sentences.length > MAX_CONSTRAINTS)
    return `It adds more than ${MAX_CONSTRAINTS} constraints.`;
  const statements: Statement[] = [];
  for (const sentence of sentences) {
    const statement = readStatement(sentence, setting);
    if (typeof statement === "string") return statement;
    statements.push(statement);
  }
  return statements;
}

/** Word problems that the Learner turns into linear programs, some with whole numbers. */
export class Optimize implements Domain<Setting, Reference> {
  readonly name = "optimize";
  readonly axes = [{ name: "constraints", min: 1, max: 10 }] as const;
  /** A real problem has few variables, and constraints of its own. */
  readonly fileAxes = [{ name: "constraints", min: 1, max: 3 }] as const;

  constructor(private readonly solver: Solver) {}

  context(random: Random): Context<Setting> {
    return contextOf(drawScenario(random));
  }

  readContext({ question, answer }: Question): Context<Setting> | string {
    const scene = adoptScenario(this.solver, question, answer);
    return typeof scene === "string" ? scene : contextOf(scene);
  }

  generate(random: Random, context: Context<Setting>, difficulty: Difficulty) {
    for (let draw = 0; draw < MAX_DRAWS; draw++) {
      const byTopic = new Map<string, Statement>();
      while (byTopic.size < difficulty.constraints) {
        const statement = drawStatement(random, context.data, byTopic.size);
        if (!byTopic.has(statement.topic)) byTopic.set(statement.topic, statement);
      }
      const validation = this.pose(context, [...byTopic.values()]);
      if (validation.valid) return validation.problem;
    }
    return undefined;
  }

  validate(context: Context<Setting>, proposal: string): Validation<Reference> {
    const statements = readStatements(proposal, context.data);
    if (typeof statements === "string") return invalid(statements);
    return statements.length ? this.pose(context, statements) : invalid("It adds no constraint.");
  }

  readProblem(text: string): Validation<Reference> {
    const spaced = text.replace(INSTRUCTION, "").trim().replace(/\s+/g, " ");
    const scene = readScenario(spaced);
    if (!scene) return invalid("It does not open like one of the domain's problems.");
    const statements = readStatements(spaced.slice(scene.text.length), scene.setting);
    if (typeof statements === "string") return invalid(statements);
    return this.build(contextOf(scene), statements);
  }

  grade(problem: Problem<Reference>, answer: string): Verdict {
    return judging(() => gradeModel(this.solver, problem.data, readLpFile(answer)));
  }

  /** Constraints may be in any order, and scaled. */
  canonical(answer: string): string | undefined {
    const model = tryLpFile(answer);
    if (!model) return undefined;
    const { sense, objective, constraints, integers } = model;
    const variables = model.variables.toSorted();
    const rows = new Set(halfSpaces(constraints, variables).map(halfSpaceKey));
    const costs = variables.map((name) => `${coefficientOf(objective, name)} ${name}`);
    return [sense, costs, ...[...rows].sort(), integers.toSorted()].join("|");
  }

  runs(answer: string): boolean {
    return new LpGrader(this.solver, false).runs(answer);
  }

  private pose(context: Context<Setting>, statements: Statement[]): Validation<Reference> {
    const built = this.build(context, statements);
    return built.valid && this.grade(built.problem, formatProgram(context.data.base)).correct
      ? {
          ...invalid("Its constraints rule nothing out."),
          guessable: true,
          prompt: built.problem.prompt,
        }
      : built;
  }

  private build(context: Context<Setting>, statements: Statement[]): Validation<Reference> {
    const { variables, base } = context.data;
    const claims = statements.map((statement) => claimsOf(statement, variables));
    const once = claims.flatMap((claim) => claim.once);
    if (new Set(once).size < once.length) return invalid("It states a constraint twice.");
    const solution = formatProgram(extend(base, statements));
    let data: Reference;
    try {
      data = referenceTo(this.solver, readLpFile(solution), variables);
    } catch (error) {
      if (error instanceof TooIntricate) return invalid("It is too intricate to check.");
      throw error;
    }
    const proposal = statements.map(({ sentence }) => sentence).join(" ");
    const prompt = `${INSTRUCTION}\n${context.text} ${proposal}`.trim();
    if (!data.outcome) return { ...invalid("The problem is infeasible."), prompt };
    const problem = {
      proposal,
      prompt,
      solution,
      key: [context.text, ...claims.map(({ key }) => key).sort()].join("|"),
      level: statements.length,
      traits: statements.map(({ wording, kind }) => wording?.phrase ?? kind),
      data,
    };
    return { valid: true, problem };
  }
}
