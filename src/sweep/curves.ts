import { mean } from "../rl/statistics.ts";
import { isEvaluated } from "../run/records.ts";
import type { FinishedRun } from "./summary.ts";

export type Abscissa = "step" | "tokens";

type Curve = Pick<FinishedRun, "rows">;

const POINTS = 40;
const COLUMNS = 4;
const PANEL = { width: 230, height: 170, left: 40, top: 28, right: 14, bottom: 24 };
const STYLE = `text{font:11px sans-serif;fill:#444}.title{font-weight:bold;fill:#111}
.grid{stroke:#ddd}.band{fill:#1f6feb;opacity:.22}polyline{fill:none}
.mean{stroke:#1f6feb;stroke-width:2}.reference{stroke:#666;stroke-dasharray:4 3}`;

/** Held-out accuracy at `x`, on the straight line between two evaluations. */
function accuracyAt({ rows }: Curve, abscissa: Abscissa, x: number): number {
  const measured = rows.filter(isEvaluated);
  const after = measured.find((row) => row[abscissa] >= x) ?? measured[measured.length - 1];
  const before = measured.findLast((row) => row[abscissa] <= x) ?? after;
  const along = (x - before[abscissa]) / (after[abscissa] - before[abscissa] || 1);
  return before["eval/accuracy"] + along * (after["eval/accuracy"] - before["eval/accuracy"]);
}

const endOf = ({ rows }: Curve, abscissa: Abscissa) => rows[rows.length - 1][abscissa];

/** The mean and the range over seeds, as far as every seed goes. */
export function spread(seeds: Curve[], abscissa: Abscissa) {
  const end = Math.min(...seeds.map((run) => endOf(run, abscissa)));
  return Array.from({ length: POINTS + 1 }, (_, index) => {
    const x = (end * index) / POINTS;
    const values = seeds.map((run) => accuracyAt(run, abscissa, x));
    return { x, mean: mean(values), low: Math.min(...values), high: Math.max(...values) };
  });
}

/** An SVG picture with a panel for each preset. The first preset's mean is dashed in the others. */
export function drawCurves(byPreset: Map<string, FinishedRun[]>, abscissa: Abscissa): string {
  const { width, height, left, top, right, bottom } = PANEL;
  const widest = Math.max(1, ...[...byPreset.values()].flat().map((run) => endOf(run, abscissa)));
  const toX = (x: number) => (left + (x / widest) * (width - left - right)).toFixed(1);
  const toY = (y: number) => (height - bottom - y * (height - top - bottom)).toFixed(1);
  const curves = [...byPreset.values()].map((seeds) => spread(seeds, abscissa));
  const points = (curve: (typeof curves)[0], edge: "mean" | "low" | "high") =>
    curve.map((point) => `${toX(point.x)},${toY(point[edge])}`).join(" ");
  const count = new Intl.NumberFormat("en", { notation: "compact" }).format(widest);
  const axes = [
    ...[0, 0.25, 0.5, 0.75, 1].map(
      (y) =>
        `<path class="grid" d="M${toX(0)} ${toY(y)}H${toX(widest)}"/><text x="${left - 5}" y="${toY(y - 0.03)}" text-anchor="end">${100 * y}%</text>`,
    ),
    `<text x="${toX(0)}" y="${height - 8}">0</text>`,
    `<text x="${toX(widest)}" y="${height - 8}" text-anchor="end">${count} ${abscissa === "step" ? "steps" : "tokens"}</text>`,
  ];
  const panels = [...byPreset.keys()].map((preset, index) =>
    [
      `<g transform="translate(${(index % COLUMNS) * width} ${Math.floor(index / COLUMNS) * height})">`,
      `<text class="title" x="${left}" y="${top - 9}">${preset}</text>`,
      ...axes,
      `<polygon class="band" points="${points(curves[index], "high")} ${points(curves[index].toReversed(), "low")}"/>`,
      index ? `<polyline class="reference" points="${points(curves[0], "mean")}"/>` : "",
      `<polyline class="mean" points="${points(curves[index], "mean")}"/></g>`,
    ].join(""),
  );
  const size = `width="${width * Math.min(COLUMNS, panels.length)}" height="${height * Math.ceil(panels.length / COLUMNS)}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size}>`,
    `<title>Held-out accuracy of each preset</title><style>${STYLE}</style>`,
    `<rect ${size} fill="#fff"/>`,
    ...panels,
    "</svg>\n",
  ].join("\n");
}
