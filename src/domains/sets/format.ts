import type { Verdict } from "../domain.ts";
import type { DomainName, FileTask } from "../names.ts";
import type { Fields } from "./record.ts";

/** A problem from a file. */
export interface Question {
  question: string;
  /** As the format's grader reads it. */
  answer: string;
  /** What the grader needs besides, such as tests. Plain data. */
  checks?: unknown;
}

export interface Grader {
  grade(expected: string, completion: string, checks?: unknown): Verdict;
  /** Whether the completion is a program that runs to a result. Nothing, if it need not be one. */
  runs?(completion: string): boolean;
}

/** A kind of problem file. */
export interface SetFormat {
  /** When an answer is right, in a sentence. */
  rule: string;
  /** Stands above each question in the prompt. */
  instruction?: string;
  /** The only domain that can pose its problems, if that is so. */
  domain?: DomainName;
  recognizes(fields: Fields): boolean;
  /** It poses its problems as the task that the user chooses. */
  hasTasks?: boolean;
  /** What must be said beside any score on it. */
  caveat?: string;
  read(fields: Fields, task?: FileTask): Question;
  /** Throws if the answer is not one that the grader can use. */
  check?(answer: string): void;
  /** Why this problem can be read but not graded, if so. */
  whyUngradable?(question: Question): string | false;
  loadGrader(): Promise<Grader>;
}

export const hasAll =
  (...columns: string[]) =>
  (fields: Fields) =>
    columns.every((column) => column in fields);
