import { useState } from "preact/hooks";
import { describeBargain } from "../../domains/bargain/measures.ts";
import { FILE_TASKS, type FileTask, FORMAT_NAMES, type FormatName } from "../../domains/names.ts";
import { describeAssessment, MAX_K } from "../../run/assess.ts";
import { formatRate, percent } from "../../run/format.ts";
import { tooLongTroubles } from "../../run/health.ts";
import { Field } from "../controls/field.tsx";
import type { Workbench } from "../state/workbench.ts";
import { FileButton } from "./file-button.tsx";

const SHOWN_PROBLEMS = 3;
const SHOWN_VERDICTS = 500;

function Measured({ workbench }: { workbench: Workbench }) {
  const [assessment, graded] = [workbench.assessment.value, workbench.graded.value];
  const troubles = tooLongTroubles(assessment?.result.tooLong, assessment?.result.count);
  return (
    <>
      {assessment && (
        <pre id="assessment">
          {[assessment.of, ...describeAssessment(assessment.result)].join("\n")}
        </pre>
      )}
      {troubles.map(({ title, finding, advice }) => (
        <p key={title} class="notice">
          {title} {finding} {advice}
        </p>
      ))}
      {graded && (
        <div id="graded">
          <p>
            <strong>
              Right in {graded.name}: {formatRate(graded)}.
            </strong>{" "}
            {graded.cellAccuracy !== undefined &&
              `${percent(graded.cellAccuracy)} of the cells are right. `}
            {graded.bargain && `${describeBargain(graded.bargain)}. `}
            {[...graded.notes, graded.caveat].join(" ")}
            {graded.count > SHOWN_VERDICTS && ` These are the first ${SHOWN_VERDICTS}.`}
          </p>
          <ul>
            {graded.results.slice(0, SHOWN_VERDICTS).map(({ index, correct, reason }, at) => (
              <li key={at} class={correct ? "right" : "wrong"}>
                <b>{correct ? "✓ Right" : "✗ Wrong"}</b> on {index}. {reason}
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

export function GivenProblems({ workbench }: { workbench: Workbench }) {
  const { draft, run } = workbench.session;
  const [k, setK] = useState(1);
  if (!draft.data.value) return null;
  const { set, rule, notes, task, hasTasks } = draft.data.value;
  return (
    <section class="given" aria-label="Problem file">
      <h3>
        {set.name}
        <span>
          {set.problems.length} problems · hash {set.hash.slice(0, 12)}
        </span>
      </h3>
      <p class="about">{[rule, ...notes].join(" ")}</p>
      <ul class="cards">
        {set.problems.slice(0, SHOWN_PROBLEMS).map(({ question, answer }, index) => (
          <li key={index} class="card invalid">
            <p>{question}</p>
            <pre>{answer}</pre>
          </li>
        ))}
      </ul>
      <div class="row">
        <label>
          Format
          <select
            value={set.format}
            onChange={({ currentTarget }) => workbench.readAs(currentTarget.value as FormatName)}
          >
            {FORMAT_NAMES.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        {hasTasks && (
          <label>
            Task
            <select
              value={task ?? FILE_TASKS[0]}
              onChange={({ currentTarget }) =>
                workbench.readAs(set.format, currentTarget.value as FileTask)
              }
            >
              {FILE_TASKS.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <label>
          The next run uses it
          <select
            value={draft.shown.value.dataUse}
            onChange={({ currentTarget }) => draft.choose("dataUse", currentTarget.value)}
          >
            <option value="held-out">as its held-out set</option>
            <option value="contexts">as the Scaffolder's contexts</option>
            <option value="real-set">as GASP's real set</option>
          </select>
        </label>
        <label>
          k of pass@k
          <Field
            min={1}
            max={MAX_K}
            value={k}
            onChange={({ currentTarget }) => setK(currentTarget.valueAsNumber)}
          />
        </label>
        <button type="button" onClick={() => workbench.evaluate(k)}>
          Evaluate {run.value ? `run ${run.value.id}` : "the model"}
        </button>
        <FileButton label="Grade a file of answers" onPick={([file]) => workbench.grade(file)} />
        <span class="grow" />
        <button type="button" onClick={() => workbench.removeProblems()}>
          Remove
        </button>
      </div>
      <Measured workbench={workbench} />
    </section>
  );
}
