import type { Verdict } from "../domain.ts";
import {
  ascent,
  formatConstraint,
  halfSpaces,
  type LinearProgram,
  nonNegative,
  sameVector,
} from "./linear.ts";
import { type LpFile, LpSyntaxError, readLpFile } from "./lp-file.ts";
import { type Solver, violates } from "./solver.ts";

/** The true model of a problem. */
export interface Reference {
  variables: string[];
  program: LinearProgram;
  /** A best plan. Most wrong constraints exclude it, which settles them without a solve. */
  optimum: number[];
}

export const regionOf = (program: LinearProgram, variables: string[]) =>
  halfSpaces([...program.constraints, ...variables.map(nonNegative)], variables);

const wrong = (reason: string): Verdict => ({ correct: false, reason });

function permutations(names: string[]): string[][] {
  if (names.length < 2) return [names];
  return names.flatMap((name) =>
    permutations(names.filter((other) => other !== name)).map((rest) => [name, ...rest]),
  );
}

/**
 * The answer's variables in the reference's order, such that the objectives agree. The problem's
 * own names keep their meaning; others, such as x and y, may stand for the rest.
 */
function matchVariables(answer: LpFile, { variables, program }: Reference): string[] | undefined {
  const wanted = ascent(program, variables);
  return permutations(answer.variables).find(
    (order) =>
      order.every((name, index) => name === variables[index] || !variables.includes(name)) &&
      sameVector(ascent(answer, order), wanted),
  );
}

function compare(solver: Solver, answer: LpFile, reference: Reference): Verdict {
  const { variables, program, optimum } = reference;
  if (answer.variables.length !== variables.length) {
    return wrong(
      `It has ${answer.variables.length} variables; the problem has ${variables.length}.`,
    );
  }
  if (answer.integers.length) return wrong("It asks for whole numbers; the problem does not.");
  const order = matchVariables(answer, reference);
  if (!order) return wrong("The objective is not the problem's.");
  const given = halfSpaces(answer.constraints, order);
  const wanted = regionOf(program, variables);
  const extra =
    given.find((space) => violates(optimum, space)) ??
    given.find((space) => !solver.implies(wanted, space));
  if (extra) return wrong(`${formatConstraint(extra.source)} rules out plans that are allowed.`);
  const missing = wanted.find((space) => !solver.implies(given, space));
  if (missing) return wrong(`Nothing enforces ${formatConstraint(missing.source)}.`);
  return { correct: true, reason: "Same objective and same feasible region." };
}

/** Right means the same objective and feasible region, in any order or scaling. */
export function gradeModel(solver: Solver, reference: Reference, answer: string): Verdict {
  try {
    return compare(solver, readLpFile(answer), reference);
  } catch (error) {
    if (error instanceof LpSyntaxError) return wrong(`Not an LP file: ${error.message}.`);
    throw error;
  }
}
