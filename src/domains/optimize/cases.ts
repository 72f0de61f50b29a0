/**
 * A model as the set of its outcomes: each plan that it allows, with each worth up to what its
 * objective gives that plan. Two models say the same when these sets are equal, whatever helper
 * variables they use. The set is a union of convex cases, one for each setting of the switches.
 */
import { coefficientOf, type HalfSpace, halfSpaces, normalize, TOLERANCE } from "./linear.ts";
import type { LpFile } from "./lp-file.ts";

/** Half-spaces over the plan's amounts and, last, its worth. */
export type Case = HalfSpace[];

/** Past a limit that no sensible answer comes near. */
export class TooIntricate extends Error {}

const MAX_CASES = 256;
const MAX_ROWS = 1024;
/** No variable has this name. */
const WORTH = " worth";

const last = ({ coefficients }: HalfSpace): number => coefficients[coefficients.length - 1];

const isConstant = ({ coefficients }: HalfSpace): boolean =>
  coefficients.every((value) => value === 0);

/** The rows with the last variable set to a value. */
const substitute = (rows: Case, value: number): Case =>
  rows.map((row) =>
    normalize(row.coefficients.slice(0, -1), row.bound - last(row) * value, row.source),
  );

/** What the rows allow of the other variables, whatever the last is: Fourier-Motzkin. */
function eliminate(rows: Case): Case {
  const uppers = rows.filter((row) => last(row) > 0);
  const lowers = rows.filter((row) => last(row) < 0);
  const free = rows.filter((row) => last(row) === 0);
  if (free.length + uppers.length * lowers.length > MAX_ROWS) throw new TooIntricate();
  const paired = uppers.flatMap((upper) =>
    lowers.map((lower) => {
      const combine = (above: number, below: number) => {
        const [left, right] = [above / last(upper), below / last(lower)];
        return Math.abs(left - right) <= 1e-12 * Math.abs(left) ? 0 : left - right;
      };
      return {
        coefficients: upper.coefficients.map((value, at) => combine(value, lower.coefficients[at])),
        bound: combine(upper.bound, lower.bound),
        source: upper.source && lower.source,
      };
    }),
  );
  return substitute([...free, ...paired], 0);
}

/** A case for each whole value that its own bounds leave to the last variable. */
function enumerate(rows: Case): Case[] {
  const bounds = rows.filter(({ coefficients }) => !coefficients.slice(0, -1).some(Boolean));
  const limits = (sign: number) =>
    bounds.filter((row) => sign * last(row) > 0).map((row) => row.bound / last(row));
  const low = Math.ceil(Math.max(...limits(-1)) - TOLERANCE);
  const count = Math.floor(Math.min(...limits(1)) + TOLERANCE) - low + 1;
  if (count > MAX_CASES) throw new TooIntricate();
  return Array.from({ length: count }, (_, index) => substitute(rows, low + index));
}

/** `variables` are the plan's amounts. `scale` times the objective is a plan's worth. */
export function casesOf(model: LpFile, variables: string[], scale: number): Case[] {
  const helpers = model.variables.filter((name) => !variables.includes(name));
  const switches = helpers.filter((name) => model.integers.includes(name));
  const continuous = helpers.filter((name) => !switches.includes(name));
  const columns = [...variables, WORTH, ...switches, ...continuous];
  const worth = columns.map((name) =>
    name === WORTH ? 1 : -scale * coefficientOf(model.objective, name),
  );
  let cases = [
    continuous.reduce(eliminate, [...halfSpaces(model.constraints, columns), normalize(worth, 0)]),
  ];
  for (const _ of switches) {
    cases = cases.flatMap(enumerate);
    if (cases.length > MAX_CASES) throw new TooIntricate();
  }
  return cases
    .filter((rows) => !rows.some((row) => isConstant(row) && row.bound < -TOLERANCE))
    .map((rows) => rows.filter((row) => !isConstant(row)));
}
