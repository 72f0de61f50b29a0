import { Random, type SeedPath } from "../rl/random.ts";
import type { Context, Domain, DomainInfo, Problem, Validation, Verdict } from "./domain.ts";

export interface Example {
  context: Context;
  problem: Problem;
}

/** A domain as a run sees it: in batches, from another thread, and guarding the held-out set. */
export interface Verifier {
  info(): Promise<DomainInfo>;
  /** The first `count` held-out problems. From here on, training never sees one of them. */
  holdOut(split: string, count: number): Promise<Problem[]>;
  contexts(seed: SeedPath, count: number): Promise<Context[]>;
  /** A training example from the generator for each of the levels. */
  examples(seed: SeedPath, levels: number[]): Promise<Example[]>;
  validate(context: Context, proposals: string[]): Promise<Validation[]>;
  /** For each problem, a verdict on each of its answers. */
  grade(problems: Problem[], answers: string[][]): Promise<Verdict[][]>;
}

/** Calls `compute` once for each distinct text. */
function mapDistinct<Result>(texts: string[], compute: (text: string) => Result): Result[] {
  const known = new Map<string, Result>();
  return texts.map((text) => {
    const result = known.get(text) ?? compute(text);
    known.set(text, result);
    return result;
  });
}

export class DomainVerifier implements Verifier {
  private readonly heldOutKeys = new Set<string>();

  constructor(private readonly domain: Domain) {}

  async info(): Promise<DomainInfo> {
    return { name: this.domain.name, axes: this.domain.axes };
  }

  async holdOut(split: string, count: number): Promise<Problem[]> {
    const [{ min, max }] = this.domain.axes;
    return Array.from({ length: count }, (_, index) => {
      const level = min + (index % (max - min + 1));
      const { problem } = this.draw(new Random("held-out", split, index), level);
      this.heldOutKeys.add(problem.key);
      return problem;
    });
  }

  async contexts(seed: SeedPath, count: number): Promise<Context[]> {
    const random = new Random("contexts", ...seed);
    return Array.from({ length: count }, () => this.domain.context(random));
  }

  async examples(seed: SeedPath, levels: number[]): Promise<Example[]> {
    const random = new Random("examples", ...seed);
    return levels.map((level) => {
      for (;;) {
        const example = this.draw(random, level);
        if (!this.heldOutKeys.has(example.problem.key)) return example;
      }
    });
  }

  async validate(context: Context, proposals: string[]): Promise<Validation[]> {
    return mapDistinct(proposals, (proposal): Validation => {
      const validation = this.domain.validate(context, proposal);
      return validation.valid && this.heldOutKeys.has(validation.problem.key)
        ? { valid: false, reason: "It is one of the held-out problems." }
        : validation;
    });
  }

  async grade(problems: Problem[], answers: string[][]): Promise<Verdict[][]> {
    return problems.map((problem, index) =>
      mapDistinct(answers[index], (answer) => this.domain.grade(problem, answer)),
    );
  }

  private draw(random: Random, level: number): Example {
    const difficulty = Object.fromEntries(
      this.domain.axes.map(({ name, min, max }, axis) => [
        name,
        axis === 0 ? level : random.integer(min, max),
      ]),
    );
    const context = this.domain.context(random);
    return { context, problem: this.domain.generate(random, context, difficulty) };
  }
}
