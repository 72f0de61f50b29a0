import type uPlot from "uplot";
import { download } from "../platform/download.ts";

/** In CSS pixels. */
const [MARGIN, LINE] = [14, 20];

/** The chart as a PNG file, under its title and over its legend and caption. */
export function saveChart(plot: uPlot, title: string, caption: string): void {
  const style = getComputedStyle(plot.root);
  const legend = plot.series.flatMap((series, index) => {
    const paint = (series.width ? series.stroke : series.fill) as uPlot.Series.Stroke;
    return index && series.label !== "Value" && typeof paint === "function"
      ? { label: String(series.label), colour: paint(plot, index) }
      : [];
  });
  const source = plot.ctx.canvas;
  const scale = source.width / plot.width;
  const canvas = Object.assign(document.createElement("canvas"), {
    width: scale * (plot.width + 2 * MARGIN),
    height: scale * (plot.height + 2 * MARGIN + LINE * (legend.length + 2)),
  });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const write = (text: string, x: number, y: number, colour = "text", font = "13px") => {
    pen.fillStyle = style.getPropertyValue(`--${colour}`);
    pen.font = `${font} ${style.fontFamily}`;
    pen.fillText(text, x, y, plot.width + MARGIN - x);
  };
  pen.fillStyle = style.getPropertyValue("--panel");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  write(title, MARGIN, MARGIN + 12, "text", "bold 15px");
  pen.drawImage(source, MARGIN, MARGIN + LINE, plot.width, plot.height);
  const lineAt = (index: number) => MARGIN + plot.height + LINE * (index + 2) - 4;
  for (const [index, { label, colour }] of legend.entries()) {
    pen.fillStyle = colour;
    pen.fillRect(MARGIN, lineAt(index) - 10, 10, 10);
    write(label, MARGIN + 16, lineAt(index));
  }
  write(caption, MARGIN, lineAt(legend.length), "muted", "12px");
  const name = `stretchlab-${title.toLowerCase().match(/\w+/g)?.slice(0, 5).join("-")}.png`;
  canvas.toBlob((image) => image && download(image, name));
}
