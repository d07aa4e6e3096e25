import { groupBy } from "@weft/shared/base/collections";
import { formatBytes } from "@weft/shared/base/format";
import type { BarChart, Block, CurveChart, Series } from "../../present/page/page";
import { counted } from "../../results/summary/wording";
import type { RowResult } from "./results";
import { boundName, operationName } from "./row";
import { headlineOf, standingOf } from "./wording";

const panelName = (row: RowResult): string => `${formatBytes(row.sizeBytes)}, ${boundName(row)}`;

function barsOf(name: string, rows: RowResult[]): BarChart {
  const { unit, field } = headlineOf(rows[0]!);
  const groups = rows.map(({ concurrency, cells }) => ({
    label: counted(concurrency, "worker"),
    bars: cells.map((cell, color) => {
      const { mean = null, low, high } = cell[field] ?? {};
      return { label: cell.target, value: mean, low, high, color, note: standingOf(cell, true) };
    }),
  }));
  const measure = unit === "ms" ? "Elapsed time; shorter is better." : "Throughput; longer is better.";
  const note = `${measure}${rows[0]!.cycles > 1 ? " Error bars are 95% intervals." : ""}`;
  return { kind: "bars", title: `${operationName(rows[0]!)}, ${name}`, unit, note, groups };
}

function seriesOf(label: string, rows: RowResult[], target: number): Series {
  const rising = rows.toSorted((a, b) => a.concurrency - b.concurrency);
  const points = rising.map((row) => row.cells[target]![headlineOf(row).field]);
  return {
    label,
    x: rising.map(({ concurrency }) => concurrency),
    y: points.map((point) => point?.mean ?? null),
    low: points.map((point) => (point?.low === undefined ? null : Math.max(0, point.low))),
    high: points.map((point) => point?.high ?? null),
  };
}

const curveOf = (title: string, row: RowResult, series: Series[]): CurveChart => ({
  kind: "curve",
  title: `${operationName(row)} by concurrency, ${title}`,
  unit: headlineOf(row).unit,
  xLabel: "Workers",
  logX: true,
  series,
});

/** For one operation's rows: a panel of bars for each object size, then the scaling curves. */
export function chartsOf(rows: RowResult[], targets: string[]): Block[] {
  const panels = [...groupBy(rows, panelName)];
  const scaling = panels.filter(([, panel]) => panel.length > 1);
  // A single target has nothing to be compared with, so its sizes share a chart.
  const curves =
    targets.length > 1
      ? scaling.map(([name, panel]) =>
          curveOf(
            name,
            panel[0]!,
            targets.map((target, at) => seriesOf(target, panel, at)),
          ),
        )
      : [...groupBy(scaling, ([, panel]) => boundName(panel[0]!))].map(([bound, sizes]) =>
          curveOf(
            bound,
            sizes[0]![1][0]!,
            sizes.map(([, panel]) => seriesOf(formatBytes(panel[0]!.sizeBytes), panel, 0)),
          ),
        );
  return [...panels.map(([name, panel]) => barsOf(name, panel)), ...curves];
}
