import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { percent } from "../../run/format.ts";
import type { Selection, View, ViewProps } from "../state/selection.ts";
import { saveChart } from "./chart-image.ts";

/** A CSS custom property's value, since a canvas cannot refer to one. */
export type Colour = (name: string) => string;

interface Props {
  label: string;
  /** What it is of, for the saved image. */
  caption: string;
  height: number;
  /** The x values, and then each series. */
  data: uPlot.AlignedData;
  /** The axes run from 0 to these. By default y is a share. */
  end: number;
  top?: number;
  tick?: (value: number) => string;
  xTick?: (value: number) => string;
  selected?: number;
  /** Read once for each colour scheme. A series with a label is in the image's legend. */
  draw: (colour: Colour) => { series: uPlot.Series[]; bands?: uPlot.Band[] };
  onPick?: (x: number) => void;
}

/** A band's edge. */
export const UNDRAWN: uPlot.Series = { width: 0, spanGaps: true, points: { show: false } };

export const AGAINST_START = (colour: Colour): uPlot.Series[] => [
  { label: "Step 0", stroke: colour("muted"), dash: [5, 5], points: { show: false } },
  { stroke: colour("accent"), width: 2.5, points: { show: true, size: 6, fill: colour("accent") } },
];

const DARK = matchMedia("(prefers-color-scheme: dark)");
const WHOLE_STEPS = Array.from(
  { length: 30 },
  (_, at) => [1, 2, 5][at % 3] * 10 ** Math.floor(at / 3),
);

function create(element: HTMLElement, props: { current: Props }): uPlot {
  const style = getComputedStyle(element);
  const colour: Colour = (name) => style.getPropertyValue(`--${name}`);
  const { series, bands } = props.current.draw(colour);
  const axis = {
    stroke: colour("muted"),
    font: `12px ${style.fontFamily}`,
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  const markSelected = (plot: uPlot) => {
    const { ctx, bbox } = plot;
    ctx.fillStyle = colour("text");
    const { selected = -1 } = props.current;
    const x = plot.valToPos(selected, "x", true);
    if (selected >= 0)
      ctx.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
  };
  const plot = new uPlot(
    {
      width: element.clientWidth,
      height: props.current.height,
      padding: [8, 20, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
      scales: {
        x: { time: false, range: () => [0, Math.max(props.current.end, 1)] },
        y: { range: () => [0, props.current.top ?? 1] },
      },
      axes: [
        {
          ...axis,
          size: 24,
          incrs: WHOLE_STEPS,
          grid: { show: false },
          values: (_, ticks) => ticks.map(props.current.xTick ?? String),
        },
        {
          ...axis,
          size: 46,
          space: 24,
          values: (_, ticks) => ticks.map(props.current.tick ?? ((share) => percent(share, 0))),
        },
      ],
      series: [{}, ...series],
      bands,
      hooks: { draw: [markSelected] },
    },
    props.current.data,
    element,
  );
  plot.over.addEventListener("click", ({ offsetX }) => {
    const step = plot.data[0][plot.posToIdx(offsetX)];
    if (step !== undefined) props.current.onPick?.(step);
  });
  return plot;
}

export function Chart(props: Props) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;
  const [dark, setDark] = useState(DARK.matches);

  useEffect(() => {
    const parent = element.current as HTMLElement;
    const created = create(parent, latest);
    plot.current = created;
    const resizing = new ResizeObserver(() =>
      created.setSize({ width: parent.clientWidth, height: latest.current.height }),
    );
    resizing.observe(parent);
    DARK.addEventListener("change", () => setDark(!dark), { once: true });
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, [dark]);
  useEffect(() => plot.current?.setData(props.data));

  return (
    <div class={props.onPick ? "chart picks" : "chart"}>
      <div
        ref={element}
        role="img"
        aria-label={props.label}
        style={{ height: `${props.height}px` }}
      />
      <button
        type="button"
        aria-label={`Save as PNG: ${props.label}`}
        onClick={() => plot.current && saveChart(plot.current, props.label, props.caption)}
      >
        PNG
      </button>
    </div>
  );
}

export function captionOf({ source: { value: source } }: Selection): string {
  return source
    ? `${source.name}, seed ${source.record.settings.seed}, on ${source.record.device.name}`
    : "";
}

/** A chart over steps that marks the selected one. A click on a point `opens` its rollouts. */
export function StepChart({
  selection,
  opens,
  ...props
}: Omit<Props, "caption" | "end"> & ViewProps & { opens: View }) {
  return (
    <Chart
      {...props}
      caption={captionOf(selection)}
      end={selection.steps.value}
      selected={selection.step.value}
      onPick={(step) => selection.open(step, opens)}
    />
  );
}
