import { Random, type SeedPath } from "../rl/random.ts";
import type { Exchange, Reply, Talk } from "./dialogue.ts";
import type { Context, Domain, DomainInfo, Problem, Validation, Verdict } from "./domain.ts";
import { hardLevels } from "./levels.ts";
import type { FormatName } from "./names.ts";
import type { Grader, Question } from "./sets/format.ts";
import { FORMATS } from "./sets/formats.ts";
import type { ProblemSet } from "./sets/problem-set.ts";

export interface Example {
  context: Context;
  problem: Problem;
}

/** A domain as a run sees it: in batches, from another thread, and guarding the held-out set. */
export interface Verifier {
  info(): Promise<DomainInfo>;
  /** The first `count` held-out problems. From here on, training never sees one of them. */
  holdOut(split: string, count: number): Promise<Problem[]>;
  /** From here on, no proposal may be one of these either. */
  exclude(problems: Problem[]): Promise<void>;
  /** The problems of the user's file, or else `count` of the generator's upper levels. */
  realSet(count: number): Promise<Problem[]>;
  contexts(seed: SeedPath, count: number, task?: string): Promise<Context[]>;
  /** A training example from the generator for each of the levels. */
  examples(seed: SeedPath, levels: number[], task?: string): Promise<Example[]>;
  /** For each example, a training example of a lower level: on its theme, if the domain can. */
  simplify(
    seed: SeedPath,
    wanted: (Example & { axis: string; level: number })[],
  ): Promise<Example[]>;
  /** Each problem posed anew, as its own task or as one drawn uniformly. */
  recast(seed: SeedPath, problems: Problem[], task: "own" | "any"): Promise<Problem[]>;
  validate(context: Context, proposals: string[]): Promise<Validation[]>;
  /** For each problem, a verdict on each of its answers. */
  grade(problems: Problem[], answers: string[][]): Promise<Verdict[][]>;
  /** Where problems are dialogues: the partner's reply in each. */
  respond(talks: Talk[]): Promise<Reply[]>;
  /** For each problem, a verdict on each of its dialogues. */
  judge(problems: Problem[], dialogues: Exchange[][][]): Promise<Verdict[][]>;
  /** Equal for answers that say the same. It knows nothing of what is right. */
  canonical(answers: string[][]): Promise<(string | undefined)[][]>;
  /** Whether each problem's answer runs to a result. Nothing, where answers are not programs. */
  runs(problems: Problem[], answers: string[]): Promise<boolean[] | undefined>;
  /** A problem that a person has typed, with its right answer if they know it. */
  read(text: string, answer?: string): Promise<Validation>;
}

/** Draws in a row that may fail before the generator counts as exhausted. */
const MAX_DRAWS = 200;

function problemFrom({ question, answer, checks }: Question, format: FormatName): Problem {
  const prompt = [FORMATS[format].instruction, question].filter(Boolean).join("\n");
  const text = { proposal: question, prompt, solution: answer, key: question };
  return { ...text, level: 1, traits: [], format, data: checks ?? null };
}

const problemsIn = (set?: ProblemSet) =>
  set?.problems.map((question) => problemFrom(question, set.format));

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
  /** By key and by prompt. */
  private readonly heldOut = new Map<string, Problem>();
  private readonly graders: Partial<Record<FormatName, Grader>> = {};

  /** A file's problems take the place of the generator's. */
  constructor(
    private readonly domain: Domain,
    private readonly files: { heldOut?: ProblemSet; real?: ProblemSet } = {},
  ) {}

  async info(): Promise<DomainInfo> {
    const { name, axes, tasks, closedTask, skills, turns } = this.domain;
    return { name, axes, tasks, closedTask, skills, turns };
  }

  async holdOut(split: string, count: number): Promise<Problem[]> {
    const [{ min, max }] = this.domain.axes;
    const problems =
      problemsIn(this.files.heldOut) ??
      Array.from({ length: count }, (_, index) => {
        const level = min + (index % (max - min + 1));
        const random = new Random("held-out", split, index);
        const unseen =
          index % 2 === 0 && this.domain.unseenContext?.bind(this.domain, random, split);
        const { problem } = this.draw(random, level, () => true, undefined, unseen || undefined);
        return unseen ? { ...problem, unseen: true } : problem;
      });
    await this.exclude(problems);
    return problems.slice(0, count);
  }

  async exclude(problems: Problem[]): Promise<void> {
    for (const problem of problems)
      this.heldOut.set(problem.key, problem).set(problem.prompt, problem);
  }

  async realSet(count: number): Promise<Problem[]> {
    const given = problemsIn(this.files.real);
    if (given) return given.filter((problem) => !this.isHeldOut(problem));
    const levels = hardLevels(this.domain.axes[0]);
    const drawn = Array.from({ length: count }, (_, index) => levels[index % levels.length]);
    return (await this.examples(["real set"], drawn)).map(({ problem }) => problem);
  }

  async contexts(seed: SeedPath, count: number, task?: string): Promise<Context[]> {
    const random = new Random("contexts", ...seed);
    return Array.from({ length: count }, () => this.domain.context(random, task));
  }

  async examples(seed: SeedPath, levels: number[], task?: string): Promise<Example[]> {
    const random = new Random("examples", ...seed);
    return levels.map((level) => this.draw(random, level, this.isFree, task));
  }

  async simplify(
    seed: SeedPath,
    wanted: (Example & { axis: string; level: number })[],
  ): Promise<Example[]> {
    const random = new Random("simplify", ...seed);
    return wanted.map(({ context, problem: hard, axis, level }) => {
      const problem = this.domain.simplify?.(random, { context, problem: hard }, axis, level);
      return problem && this.isFree(problem)
        ? { context, problem }
        : this.draw(random, level, this.isFree, hard.task);
    });
  }

  async recast(seed: SeedPath, problems: Problem[], task: "own" | "any"): Promise<Problem[]> {
    const random = new Random("recast", ...seed);
    const { domain } = this;
    return problems.map((problem) => {
      if (!problem.task || !domain.tasks || !domain.recast) return problem;
      const posed = task === "own" ? problem.task : random.pick(domain.tasks);
      const recast = domain.recast(random, problem, posed);
      return this.heldOut.has(recast.prompt) ? problem : recast;
    });
  }

  async validate(context: Context, proposals: string[]): Promise<Validation[]> {
    return mapDistinct(proposals, (proposal): Validation => {
      const validation = this.domain.validate(context, proposal);
      const isHeldOut = validation.valid
        ? this.isHeldOut(validation.problem)
        : this.heldOut.has(validation.prompt ?? "");
      return isHeldOut
        ? { valid: false, reason: "It is one of the held-out problems." }
        : validation;
    });
  }

  async grade(problems: Problem[], answers: string[][]): Promise<Verdict[][]> {
    await this.loadGraders(problems);
    return problems.map((problem, index) => {
      const reason = `The problem is invalid. ${problem.flaw}`;
      if (problem.flaw) return answers[index].map(() => ({ correct: false, reason }));
      const grader = problem.format && this.graders[problem.format];
      return mapDistinct(answers[index], (answer) =>
        grader
          ? grader.grade(problem.solution, answer, problem.data)
          : this.domain.grade(problem, answer),
      );
    });
  }

  async respond(talks: Talk[]): Promise<Reply[]> {
    return talks.map((talk) => this.dialogue.respond(talk));
  }

  async judge(problems: Problem[], dialogues: Exchange[][][]): Promise<Verdict[][]> {
    return problems.map((problem, index) =>
      dialogues[index].map((exchanges) => this.dialogue.judge(problem, exchanges)),
    );
  }

  async canonical(answers: string[][]): Promise<(string | undefined)[][]> {
    const { domain } = this;
    const spaced = (answer: string) => answer.trim().replace(/\s+/g, " ") || undefined;
    return answers.map((group) => mapDistinct(group, domain.canonical?.bind(domain) ?? spaced));
  }

  async runs(problems: Problem[], answers: string[]): Promise<boolean[] | undefined> {
    await this.loadGraders(problems);
    const ran = problems.map(({ format }, index) =>
      (format ? this.graders[format] : this.domain)?.runs?.(answers[index]),
    );
    return ran.every((value) => value !== undefined) ? ran : undefined;
  }

  async read(text: string, answer?: string): Promise<Validation> {
    const problem = answer
      ? problemFrom({ question: text, answer }, "table")
      : this.heldOut.get(text);
    if (problem) return { valid: true, problem };
    const reason = "The domain does not read typed problems.";
    return this.domain.readProblem?.(text) ?? { valid: false, reason };
  }

  private get dialogue() {
    const { dialogue, name } = this.domain;
    if (!dialogue) throw new Error(`The problems of ${name} are not dialogues.`);
    return dialogue;
  }

  private async loadGraders(problems: Problem[]): Promise<void> {
    for (const { format } of problems) {
      if (format) this.graders[format] ??= await FORMATS[format].loadGrader();
    }
  }

  private isHeldOut({ key, prompt, proposal }: Problem): boolean {
    // A file's question may lack what a domain's prompt puts around it.
    return [key, prompt, ...(this.files.heldOut ? [proposal] : [])].some((text) =>
      this.heldOut.has(text),
    );
  }

  private readonly isFree = (problem: Problem): boolean => !this.isHeldOut(problem);

  private draw(
    random: Random,
    level: number,
    accepts: (problem: Problem) => boolean,
    task?: string,
    drawContext = () => this.domain.context(random, task),
  ): Example {
    for (let draw = 0; draw < MAX_DRAWS; draw++) {
      const difficulty = Object.fromEntries(
        this.domain.axes.map(({ name, min, max }, axis) => [
          name,
          axis === 0 ? level : random.integer(min, max),
        ]),
      );
      const context = drawContext();
      const problem = this.domain.generate(random, context, difficulty);
      if (problem && accepts(problem)) return { context, problem };
    }
    throw new Error(
      `The domain's generator gives no problem of level ${level} that is not held out. Widen it, or lower evalProblems.`,
    );
  }
}
