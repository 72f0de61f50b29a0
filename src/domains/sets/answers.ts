import { type Rate, rateOf } from "../../rl/statistics.ts";
import { type BargainMeasures, bargainOf } from "../bargain/measures.ts";
import { cellAccuracyOf } from "../cells.ts";
import { FORMATS } from "./formats.ts";
import { checkGradable, type ProblemSet } from "./problem-set.ts";
import { mapRecords, naming, rawTextOf, textOf } from "./record.ts";
import { readRecords } from "./records.ts";

export interface GradedAnswers extends Rate {
  /** One for each answer, in their order. */
  results: { index: number; correct: boolean; reason: string }[];
  cellAccuracy?: number;
  bargain?: BargainMeasures;
  notes: string[];
  /** What must be said beside the score. */
  caveat?: string;
}

async function readAnswers(file: File, count: number) {
  const { records, notes } = await readRecords(file, {
    recognizes: (fields) => "index" in fields && "completion" in fields,
    columns: "the columns index and completion",
  });
  const answers = mapRecords(records, ({ fields }) => {
    const index = textOf(fields, "index");
    if (!/^\d+(\.0+)?$/.test(index) || Number(index) >= count)
      throw new Error(
        `Its index is ${index.slice(0, 20)}, but the problems are 0 to ${count - 1}.`,
      );
    return { index: Number(index), completion: rawTextOf(fields, "completion") };
  });
  return { answers, notes };
}

/** Any model's answers to a set, by the set's own rule. A problem may have none, or several. */
export async function gradeAnswers(set: ProblemSet, file: File): Promise<GradedAnswers> {
  checkGradable(set);
  const { answers, notes } = await naming(file, readAnswers(file, set.problems.length));
  const grader = await FORMATS[set.format].loadGrader();
  const verdicts = answers.map(({ index, completion }) => {
    const { answer, checks } = set.problems[index];
    return grader.grade(answer, completion, checks);
  });
  const results = verdicts.map(({ correct, reason }, at) => ({
    index: answers[at].index,
    correct,
    reason,
  }));
  const rate = { ...rateOf(results.map(({ correct }) => correct)), ...cellAccuracyOf(verdicts) };
  return { ...rate, ...bargainOf(verdicts), results, notes, caveat: set.caveat };
}
