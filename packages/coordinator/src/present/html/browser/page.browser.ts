import type uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import "./page.css";
import type { LineChart } from "../../page/page";
import { drawLineChart, xValues } from "./line-chart";
import { followTheme } from "./theme";

const main = document.querySelector("main")!;
let plots: uPlot[] = [];

function timeSpanOf(charts: LineChart[]): [number, number] {
  const ends = charts
    .filter(({ kind }) => kind === "time")
    .flatMap(({ series, marks = [] }) => [
      ...series.map((one) => xValues(one).at(-1) ?? 0),
      ...marks.map(({ x }) => x),
    ]);
  return [0, Math.max(0.1, ...ends)];
}

/** Draws every chart anew, after `change`. Series that the reader has switched off stay off. */
function draw(change?: () => void): void {
  const { scrollY } = window;
  const nameOf = (plot: uPlot, { label }: uPlot.Series): string =>
    `${plot.root.closest("figure")!.firstChild!.textContent}\n${label}`;
  const hidden = new Set(
    plots.flatMap((plot) => plot.series.filter(({ show }) => !show).map((one) => nameOf(plot, one))),
  );
  for (const plot of plots) plot.destroy();
  change?.();
  const places = [...main.querySelectorAll<HTMLElement>(".plot")];
  const charts = places.map((place): LineChart => JSON.parse(place.firstChild!.textContent!));
  const timeSpan = timeSpanOf(charts);
  plots = places.map((place, index) => drawLineChart(place, charts[index]!, timeSpan));
  for (const plot of plots) {
    for (const [index, one] of plot.series.entries())
      if (hidden.has(nameOf(plot, one))) plot.setSeries(index, { show: false });
  }
  scrollTo({ top: scrollY });
}

/** The body comes from the page's own server, which escapes it like the initial body. */
function replaceBody(body: string): void {
  const opened = [...main.querySelectorAll("details[open] summary")].map(({ textContent }) => textContent);
  main.innerHTML = body;
  for (const details of main.querySelectorAll("details"))
    details.open = opened.includes(details.firstChild!.textContent!);
}

function followUpdates(path: string): void {
  const source = new EventSource(path);
  source.onmessage = ({ data }) => draw(() => replaceBody(JSON.parse(data)));
  source.addEventListener("end", () => source.close());
  source.onerror = () => {
    const verdict = main.querySelector(".verdict")!;
    verdict.className = "verdict bad";
    verdict.textContent = "weft no longer answers. These are the last figures that it sent.";
  };
}

followTheme(draw);
new ResizeObserver(() => {
  for (const plot of plots) plot.setSize({ width: plot.root.parentElement!.clientWidth, height: plot.height });
}).observe(main);
if (main.dataset.updates) followUpdates(main.dataset.updates);
