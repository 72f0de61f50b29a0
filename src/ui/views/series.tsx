import { mean } from "../../rl/statistics.ts";
import type { MetricsRow } from "../../run/records.ts";
import type { View, ViewProps } from "../state/selection.ts";
import { type Colour, StepChart } from "./chart.tsx";

/** A step has only a handful of problems, so charts of rates average this many steps. */
export const SMOOTHING = 5;

export function smoothed(rows: MetricsRow[], name: string, steps = SMOOTHING): (number | null)[] {
  return rows.map((_, index) => {
    const recent = rows
      .slice(Math.max(0, index + 1 - steps), index + 1)
      .flatMap((row) => row[name] ?? []);
    return recent.length ? mean(recent) : null;
  });
}

/** Told apart by their dashes too. */
export const LINES = [
  { colour: "accent", dash: [] },
  { colour: "too_hard", dash: [7, 4] },
  { colour: "stretch", dash: [2, 3] },
  { colour: "plum", dash: [12, 3, 2, 3] },
  { colour: "wrong", dash: [4, 4] },
  { colour: "muted", dash: [14, 5] },
];

export const lineStyle = (colour: Colour, index: number, label: string) => ({
  label,
  stroke: colour(LINES[index].colour),
  dash: LINES[index].dash,
  width: 2,
  spanGaps: true,
  points: { show: false },
});

export function Swatch({ index }: { index: number }) {
  const { colour, dash } = LINES[index];
  return (
    <svg class="swatch" width={26} height={4} aria-hidden="true">
      <path
        d="M0 2H26"
        stroke={`var(--${colour})`}
        stroke-width={2}
        stroke-dasharray={dash.join()}
      />
    </svg>
  );
}

interface Props extends ViewProps {
  label: string;
  /** By their labels. */
  metrics: Record<string, string>;
  /** Rates are smoothed. They and evaluations lie from 0 to 1. */
  kind: "counts" | "rates" | "evaluations";
  /** What a click on a step opens. */
  opens?: View;
  height?: number;
}

/** Metrics by step, with their values at the selected one. */
export function Series({
  selection,
  label,
  metrics,
  kind,
  opens = "proposals",
  height = 130,
}: Props) {
  const rows = selection.rows.value;
  const names = Object.keys(metrics);
  const values = names.map((name) =>
    smoothed(rows, metrics[name], kind === "rates" ? SMOOTHING : 1),
  );
  const most = values.flat().reduce<number>((top, value) => Math.max(top, value ?? 0), 1);
  const tick = (value: number) =>
    kind === "counts" ? String(Math.round(10 * value) / 10) : `${Math.round(100 * value)}%`;
  const step =
    (kind === "evaluations" ? selection.evaluated.value?.step : selection.step.value) ?? 0;
  return (
    <div>
      <h3>{label}</h3>
      <ul class="lines">
        {names.map((name, index) => {
          const now = values[index][step];
          return (
            <li key={name}>
              <Swatch index={index} />
              <strong>{now == null ? "–" : tick(now)}</strong> {name}
            </li>
          );
        })}
      </ul>
      <StepChart
        selection={selection}
        opens={kind === "evaluations" ? "evaluation" : opens}
        label={`${label}, by step`}
        height={height}
        data={[rows.map(({ step }) => step), ...values]}
        top={kind === "counts" ? 10 * Math.ceil(most / 10) : 1}
        tick={tick}
        draw={(colour) => ({ series: names.map((name, index) => lineStyle(colour, index, name)) })}
      />
    </div>
  );
}
