import { hashOf } from "../../model/digest.ts";
import type { FileTask, FormatName } from "../names.ts";
import { addAnswers } from "./answer-key.ts";
import type { Question } from "./format.ts";
import { FORMATS } from "./formats.ts";
import { withDecimalPoints } from "./numbers.ts";
import { mapRecords, naming } from "./record.ts";
import { readRecords } from "./records.ts";

/** A problem file as it was read. */
export interface ProblemSet {
  name: string;
  format: FormatName;
  /** Of the questions and answers, however they were saved. Editions of a set differ in it. */
  hash: string;
  problems: Question[];
  /** What must be said beside any score on it. */
  caveat?: string;
}

export interface ReadSet {
  set: ProblemSet;
  /** When an answer is right. */
  rule: string;
  /** Its problems can be posed as another task. */
  hasTasks: boolean;
  /** The only one that it can serve, if there is such a one. */
  domain?: string;
  /** What was passed over. */
  notes: string[];
}

/** How to read a file. The format is told from the columns, unless it is given. */
export interface Reading {
  format?: FormatName;
  task?: FileTask;
  /** BFCL's answers, which stand in a file of their own. */
  answerKey?: File;
}

function whyUngradable({ format, problems }: Pick<ProblemSet, "format" | "problems">) {
  return problems.map((problem) => FORMATS[format].whyUngradable?.(problem)).find(Boolean);
}

export function checkGradable(set: ProblemSet): void {
  const why = whyUngradable(set);
  if (why) throw new Error(`${set.name}: ${why}`);
}

/** Dialogues need their domain's partner, and that partner can answer nothing else. */
export function checkUsable(set: ProblemSet, domain: string): void {
  checkGradable(set);
  const home = FORMATS[set.format].domain;
  if (home && home !== domain) throw new Error(`${set.name} is for the domain ${home}. Choose it.`);
  if (!home && Object.values(FORMATS).some((format) => format.domain === domain))
    throw new Error(`${set.name} holds no dialogues, so it cannot serve the domain ${domain}.`);
}

async function read(file: File, { format: chosen, task, answerKey }: Reading): Promise<ReadSet> {
  const names = Object.keys(FORMATS) as FormatName[];
  const { records, notes, delimiter } = await readRecords(file, {
    recognizes: (fields) => names.some((name) => FORMATS[name].recognizes(fields)),
    columns: "the columns question and answer",
  });
  const name = chosen ?? names.find((one) => FORMATS[one].recognizes(records[0].fields)) ?? "table";
  const format = FORMATS[name];
  if (task && !format.hasTasks)
    throw new Error(`Its format, ${name}, poses a problem in only one way. Leave out the task.`);
  if (answerKey && name === "bfcl") await addAnswers(records, answerKey);
  const problems = mapRecords(records, ({ fields }) => format.read(fields, task));
  // An answer that is checked by running it is code, in which a comma is never a decimal one.
  if (delimiter && !problems[0].checks) {
    const cells = records.map(({ place }, index) => ({ place, text: problems[index].answer }));
    for (const [index, answer] of withDecimalPoints(cells, delimiter).entries())
      problems[index].answer = answer;
  }
  mapRecords(records, (_, index) => format.check?.(problems[index].answer));
  const hash = await hashOf(JSON.stringify(problems));
  const rule = [format.rule, format.caveat, whyUngradable({ format: name, problems })]
    .filter(Boolean)
    .join(" ");
  return {
    set: { name: file.name, format: name, hash, problems, caveat: format.caveat },
    rule,
    hasTasks: Boolean(format.hasTasks),
    domain: format.domain,
    notes,
  };
}

export const readProblemSet = (file: File, reading: Reading = {}): Promise<ReadSet> =>
  naming(file, read(file, reading));
