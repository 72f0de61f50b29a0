/** Coefficients by variable name. */
export type Terms = Record<string, number>;

export type Relation = "<=" | ">=" | "=";

export interface Constraint {
  terms: Terms;
  relation: Relation;
  bound: number;
}

export interface Program {
  sense: "Maximize" | "Minimize";
  objective: Terms;
  constraints: Constraint[];
  integers: string[];
  binaries: string[];
}

/** `coefficients · x <= bound`, scaled so that the largest coefficient has size 1. */
export interface HalfSpace {
  coefficients: number[];
  bound: number;
  /** Absent where it comes from the objective. */
  source?: Constraint;
}

/** Above the solver's feasibility tolerance, and far below the gap between two word problems. */
export const TOLERANCE = 1e-6;

/** LP solvers read a bound of this size as infinite. */
export const INFINITE = 1e20;

export const sameVector = (left: readonly number[], right: readonly number[]): boolean =>
  left.every((value, index) => Math.abs(value - right[index]) <= TOLERANCE);

export const violates = (point: number[], { coefficients, bound }: HalfSpace): boolean =>
  coefficients.reduce((sum, value, index) => sum + value * point[index], 0) >
  bound + TOLERANCE * Math.max(1, Math.abs(bound));

export const coefficientOf = (terms: Terms, name: string): number =>
  Object.hasOwn(terms, name) ? terms[name] : 0;

export function normalize(coefficients: number[], bound: number, source?: Constraint): HalfSpace {
  const scale = Math.max(...coefficients.map(Math.abs)) || 1;
  return { coefficients: coefficients.map((value) => value / scale), bound: bound / scale, source };
}

const SIGNS: Record<Relation, number[]> = { "<=": [1], ">=": [-1], "=": [1, -1] };

export const halfSpaces = (constraints: Constraint[], variables: readonly string[]): HalfSpace[] =>
  constraints.flatMap((source) =>
    SIGNS[source.relation].map((sign) =>
      normalize(
        variables.map((name) => sign * coefficientOf(source.terms, name)),
        sign * source.bound,
        source,
      ),
    ),
  );

/** The same text for the same half-space. */
export const halfSpaceKey = ({ coefficients, bound }: HalfSpace): string =>
  [...coefficients, bound].map((value) => Number(value.toFixed(6))).join(" ");

function formatTerms(terms: Terms): string {
  const signed = Object.entries(terms).map(([name, coefficient]) => {
    const size = Math.abs(coefficient);
    return `${coefficient < 0 ? "-" : "+"} ${size === 1 ? name : `${size} ${name}`}`;
  });
  return signed.join(" ").replace(/^\+ /, "") || "0";
}

export const formatConstraint = ({ terms, relation, bound }: Constraint): string =>
  `${formatTerms(terms)} ${relation} ${bound}`;

const section = (heading: string, names: string[]): string[] =>
  names.length ? [heading, ` ${names.join(" ")}`] : [];

/** In LP file syntax, where variables are at least zero unless stated. */
export const formatProgram = (program: Program): string =>
  [
    program.sense,
    ` ${formatTerms(program.objective)}`,
    "Subject To",
    ...program.constraints.map((constraint) => ` ${formatConstraint(constraint)}`),
    ...section("General", program.integers),
    ...section("Binary", program.binaries),
    "End",
  ].join("\n");
