import { interval } from "../../rl/statistics.ts";
import { LEVEL_PREFIX } from "../../run/evaluation.ts";
import { percent } from "../../run/format.ts";
import { isEvaluated, type MetricsRow } from "../../run/records.ts";
import type { Selection, ViewProps } from "../state/selection.ts";
import { AGAINST_START, type Colour, StepChart, UNDRAWN } from "./chart.tsx";

const intervalOf = (row: MetricsRow) => interval(row["eval/accuracy"], row["eval/count"]);

const draw = (colour: Colour) => ({
  series: [UNDRAWN, UNDRAWN, ...AGAINST_START(colour)],
  bands: [{ series: [1, 2] as [number, number], fill: colour("accent-wash") }],
});

function Levels({
  first,
  now,
  selection,
}: {
  first: MetricsRow;
  now: MetricsRow;
  selection: Selection;
}) {
  const names = Object.keys(now).filter((name) => name.startsWith(LEVEL_PREFIX));
  return (
    <div class="levels">
      {names.map((name) => {
        const level = Number(name.slice(LEVEL_PREFIX.length));
        return (
          <button
            key={name}
            type="button"
            onClick={() => selection.open(now.step, "evaluation", level)}
          >
            <span>Level {level}</span>
            <span class="bar">
              <i style={{ width: percent(now[name]) }} />
              <b style={{ left: percent(first[name]) }} />
            </span>
            <span>
              {percent(first[name], 0)} → <strong>{percent(now[name], 0)}</strong>
            </span>
          </button>
        );
      })}
    </div>
  );
}

export function Accuracy({ selection }: ViewProps) {
  const rows = selection.rows.value.filter(isEvaluated);
  const [first] = rows;
  const now = selection.evaluated.value;
  const rawAccuracy = first?.["warmup/raw_accuracy"];
  const gain = now ? 100 * (now["eval/accuracy"] - first["eval/accuracy"]) : 0;
  return (
    <section class="panel" aria-labelledby="accuracy-title">
      <h2 id="accuracy-title">Held-out accuracy</h2>
      <p class="about">
        Problems that it never trains on. The band is the 95% interval; the dashed line is step 0.
        {rawAccuracy !== undefined && ` Before the warm-up it solved ${percent(rawAccuracy)}.`}
      </p>
      <p class="headline">
        <strong id="accuracy">{now ? percent(now["eval/accuracy"]) : "–"}</strong>
        {now && (
          <span>
            {now.step > 0 && (
              <em>
                {gain < 0 ? "−" : "+"}
                {Math.abs(gain).toFixed(1)} points from {percent(first["eval/accuracy"])}
              </em>
            )}
            {intervalOf(now)
              .map((end) => percent(end))
              .join(" to ")}{" "}
            on {now["eval/count"]} problems, at step {now.step}
          </span>
        )}
      </p>
      <StepChart
        selection={selection}
        opens="evaluation"
        label="Held-out accuracy by step"
        height={150}
        data={[
          rows.map(({ step }) => step),
          rows.map((row) => intervalOf(row)[1]),
          rows.map((row) => intervalOf(row)[0]),
          rows.map(() => first["eval/accuracy"]),
          rows.map((row) => row["eval/accuracy"]),
        ]}
        draw={draw}
      />
      {now && <Levels first={first} now={now} selection={selection} />}
    </section>
  );
}
