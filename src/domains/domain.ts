import type { Random } from "../rl/random.ts";
import type { Dialogue } from "./dialogue.ts";
import type { FormatName } from "./names.ts";
import type { Question } from "./sets/format.ts";
import type { Skill } from "./skill.ts";

/** What the Scaffolder builds on. `data` is the domain's own, and serializable. */
export interface Context<Data = unknown> {
  text: string;
  /** The user message that asks the Scaffolder for a problem. */
  prompt: string;
  data: Data;
}

export type Difficulty = Record<string, number>;

export interface Problem<Data = unknown> {
  /** The Scaffolder's part of the problem. */
  proposal: string;
  /** The user message that asks the Learner for a solution. */
  prompt: string;
  /** A right answer, computed by code. */
  solution: string;
  /** Equal for problems that ask the same thing, whatever their wording. */
  key: string;
  /** Its value on the domain's first axis. */
  level: number;
  /** What it asks the Learner to know, such as its wordings. Problems of one template share all. */
  traits: string[];
  /** Which of the domain's tasks it is posed as. */
  task?: string;
  /** It is from a file, and this format's rule grades it against `solution`. */
  format?: FormatName;
  /** Why it is invalid, in a method that poses problems unverified. No answer to it is right. */
  flaw?: string;
  /** It is held out, and of a kind that training never meets. */
  unseen?: boolean;
  data: Data;
}

export type Validation<Data = unknown> =
  | { valid: true; problem: Problem<Data> }
  | {
      valid: false;
      reason: string;
      /** It can be answered without reading it. */
      guessable?: boolean;
      /** The Learner's prompt, where it is well formed and only a verifier can fault it. */
      prompt?: string;
    };

export interface Verdict {
  correct: boolean;
  reason: string;
  /** It is wrong only for leaving out or loosening something that the problem asks. */
  dropped?: boolean;
  /** It does not have the form of an answer. */
  malformed?: boolean;
  /** Where an answer is a grid. */
  cells?: { right: number; of: number };
  /** Of a bargain. It has a price if there was a deal, and all the turns if it failed. */
  outcome?: { asking: number; ceiling: number; turns: number; price?: number };
  /** It is as right as code can tell, and a judge must rule on this result of it. */
  toJudge?: string;
}

export interface Axis {
  name: string;
  min: number;
  max: number;
}

export interface DomainInfo {
  name: string;
  /** The first axis is the problem's level, by which results are broken down. */
  axes: readonly [Axis, ...Axis[]];
  /** The ways to pose one proposal, where there are several. */
  tasks?: readonly string[];
  /** The one with a single right answer, which a majority can label. */
  closedTask?: string;
  /** The library that Skill Self-Play starts with. */
  skills?: Skill[];
  /** The most turns that the Learner takes, where problems are dialogues. */
  turns?: number;
}

/** A kind of task. It runs in the verifier worker, so its functions may block. */
export interface Domain<ContextData = unknown, ProblemData = unknown> extends DomainInfo {
  /** For a problem of this task, or of any. */
  context(random: Random, task?: string): Context<ContextData>;
  /** A valid problem with the given value on each axis. Nothing, if the context allows none. */
  generate(
    random: Random,
    context: Context<ContextData>,
    difficulty: Difficulty,
  ): Problem<ProblemData> | undefined;
  validate(context: Context<ContextData>, proposal: string): Validation<ProblemData>;
  grade(problem: Problem<ProblemData>, answer: string): Verdict;

  /** With `turns`. */
  dialogue?: Dialogue<ProblemData>;
  /** Of a kind that only this split has. Every other held-out problem is built on one. */
  unseenContext?(random: Random, split: string): Context<ContextData>;
  /** The same proposal posed as this task, with its examples drawn anew. */
  recast?(random: Random, problem: Problem<ProblemData>, task: string): Problem<ProblemData>;
  /** A generated problem cut down to a lower level, along the named axis. */
  simplify?(
    random: Random,
    example: { context: Context<ContextData>; problem: Problem<ProblemData> },
    axis: string,
    level: number,
  ): Problem<ProblemData> | undefined;
  /** Equal for answers that say the same, right or not. Nothing, if it has not the form of one. */
  canonical?(answer: string): string | undefined;
  /** Where answers are programs: whether this one runs to a result, right or not. */
  runs?(answer: string): boolean;
  /** A whole problem that a person has typed. */
  readProblem?(text: string): Validation<ProblemData>;
  /** A file's problem as a context for the Scaffolder, or why it cannot be one. */
  readContext?(problem: Question): Context<ContextData> | string;
  /** The axes on such contexts, where they differ. */
  fileAxes?: DomainInfo["axes"];
}
