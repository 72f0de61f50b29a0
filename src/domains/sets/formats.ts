import { BARGAIN_FORMATS } from "../bargain/formats.ts";
import { CODE_FORMATS } from "../code/formats.ts";
import { LOGIC_FORMATS } from "../logic/formats.ts";
import type { FormatName } from "../names.ts";
import { loadLpGrader, OPTIMIZE_FORMATS } from "../optimize/formats.ts";
import { TOOL_FORMATS } from "../tools/formats.ts";
import { gradeFinalAnswer } from "./final-answer.ts";
import type { SetFormat } from "./format.ts";
import { hasQuestion, readQuestion } from "./table.ts";

/** A file has the first format that recognizes its first record. */
export const FORMATS: Record<FormatName, SetFormat> = {
  ...OPTIMIZE_FORMATS,
  ...BARGAIN_FORMATS,
  ...CODE_FORMATS,
  ...TOOL_FORMATS,
  ...LOGIC_FORMATS,
  table: {
    rule: "The final answer must equal the table's. An LP file is solved, or compared with the table's.",
    recognizes: hasQuestion,
    read: readQuestion,
    async loadGrader() {
      const programs = await loadLpGrader();
      return {
        grade: (expected, completion) =>
          programs.applies(expected, completion)
            ? programs.grade(expected, completion)
            : gradeFinalAnswer(expected, completion),
      };
    },
  },
};
