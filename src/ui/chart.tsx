import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

/** A CSS custom property's value, since a canvas cannot refer to one. */
export type Colour = (name: string) => string;

interface Props {
  label: string;
  height: number;
  /** The x values, which are steps, and then each series. */
  data: uPlot.AlignedData;
  steps: number;
  selected: number;
  range: [number, number];
  tick: (value: number) => string;
  /** Read once for each colour scheme. */
  draw: (colour: Colour) => { series: uPlot.Series[]; bands?: uPlot.Band[] };
  onPick: (step: number) => void;
}

const DARK = matchMedia("(prefers-color-scheme: dark)");
const WHOLE_STEPS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 5e4, 2e5];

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
    const x = plot.valToPos(props.current.selected, "x", true);
    if (props.current.selected >= 0)
      ctx.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
  };
  const plot = new uPlot(
    {
      width: element.clientWidth,
      height: props.current.height,
      padding: [8, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
      scales: {
        x: { time: false, range: () => [0, Math.max(props.current.steps, 1)] },
        y: { range: () => props.current.range },
      },
      axes: [
        { ...axis, size: 24, incrs: WHOLE_STEPS, grid: { show: false } },
        { ...axis, size: 46, space: 24, values: (_, ticks) => ticks.map(props.current.tick) },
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
    if (step !== undefined) props.current.onPick(step);
  });
  return plot;
}

/** A chart over steps that marks the selected one. A click picks the nearest point. */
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
    <div
      class="chart"
      ref={element}
      role="img"
      aria-label={props.label}
      style={{ height: `${props.height}px` }}
    />
  );
}
