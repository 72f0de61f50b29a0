import { describeBargain } from "../domains/bargain/measures.ts";
import type { FileTask, FormatName } from "../domains/names.ts";
import { gradeAnswers } from "../domains/sets/answers.ts";
import { formatRate, percent } from "../run/format.ts";
import { openFile, readSet } from "./choices.ts";
import { print, printNote } from "./session.ts";

interface Options {
  dataFormat?: FormatName;
  task?: FileTask;
  json?: boolean;
}

const SHOWN = 3;

export async function inspectCommand(
  path: string,
  { dataFormat, task, json }: Options,
): Promise<void> {
  const { set, rule } = await readSet(path, dataFormat, task);
  const { format, hash, problems } = set;
  const first = problems.slice(0, SHOWN).map(({ question, answer }) => ({ question, answer }));
  print(json, { format, count: problems.length, hash, rule, first }, () => [
    `${problems.length} problems in the format ${format}, with the hash ${hash.slice(0, 12)}.`,
    rule,
    ...first.map(({ question, answer }, index) => `\n[${index}] ${question}\nAnswer: ${answer}`),
  ]);
}

export async function gradeCommand(options: Options & { data: string; answers: string }) {
  const { set } = await readSet(options.data, options.dataFormat, options.task);
  const { notes, ...graded } = await gradeAnswers(set, await openFile(options.answers));
  for (const note of notes) printNote(note);
  print(options.json, graded, ({ results, caveat, cellAccuracy, bargain }) => [
    ...results.map(
      ({ index, correct, reason }) => `${index}\t${correct ? "right" : "wrong"}\t${reason}`,
    ),
    `Right: ${formatRate(graded)}`,
    ...(cellAccuracy === undefined ? [] : [`Cell accuracy: ${percent(cellAccuracy)}`]),
    ...(bargain ? [describeBargain(bargain)] : []),
    ...(caveat ? [caveat] : []),
  ]);
}
