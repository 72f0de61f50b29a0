/** Coefficients by variable name. */
export type Terms = Record<string, number>;

export type Relation = "<=" | ">=" | "=";

export interface Constraint {
  terms: Terms;
  relation: Relation;
  bound: number;
}

export interface LinearProgram {
  sense: "Maximize" | "Minimize";
  objective: Terms;
  constraints: Constraint[];
}

/** `coefficients · x <= bound`, scaled so that the largest coefficient has size 1. */
export interface HalfSpace {
  coefficients: number[];
  bound: number;
  source: Constraint;
}

/** Above the solver's feasibility tolerance, and far below the gap between two word problems. */
export const TOLERANCE = 1e-6;

export const dot = (left: ArrayLike<number>, right: readonly number[]): number =>
  right.reduce((sum, value, index) => sum + value * left[index], 0);

export const sameVector = (left: readonly number[], right: readonly number[]): boolean =>
  left.every((value, index) => Math.abs(value - right[index]) <= TOLERANCE);

const largest = (values: number[]): number => Math.max(...values.map(Math.abs)) || 1;

const coefficientsOf = (terms: Terms, variables: readonly string[]): number[] =>
  variables.map((name) => (Object.hasOwn(terms, name) ? terms[name] : 0));

/** The direction in which the objective improves, free of scale and sense. */
export function ascent(program: LinearProgram, variables: readonly string[]): number[] {
  const coefficients = coefficientsOf(program.objective, variables);
  const scale = largest(coefficients) * (program.sense === "Maximize" ? 1 : -1);
  return coefficients.map((value) => value / scale);
}

const SIGNS: Record<Relation, number[]> = { "<=": [1], ">=": [-1], "=": [1, -1] };

export function halfSpaces(constraints: Constraint[], variables: readonly string[]): HalfSpace[] {
  return constraints.flatMap((source) => {
    const coefficients = coefficientsOf(source.terms, variables);
    return SIGNS[source.relation].map((sign) => {
      const scale = sign * largest(coefficients);
      return {
        coefficients: coefficients.map((value) => value / scale),
        bound: source.bound / scale,
        source,
      };
    });
  });
}

export const nonNegative = (name: string): Constraint => ({
  terms: { [name]: 1 },
  relation: ">=",
  bound: 0,
});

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

/** In LP file syntax, where variables are at least zero unless stated. */
export const formatProgram = ({ sense, objective, constraints }: LinearProgram): string =>
  [
    sense,
    ` ${formatTerms(objective)}`,
    "Subject To",
    ...constraints.map((constraint) => ` ${formatConstraint(constraint)}`),
    "End",
  ].join("\n");
