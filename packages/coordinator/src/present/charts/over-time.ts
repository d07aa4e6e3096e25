import { formatDuration } from "@weft/shared/base/format";
import type { Summary } from "../../results/summary/summary";
import type { DistributionChart, Section, TimeChart } from "../page/page";
import { distributionOf, errorsOf, hasPoints, leadOf, marksOf, operationsOf, timeAxis } from "./series";

export const RATES = [
  { unit: "bytesPerSec", title: "Throughput" },
  { unit: "objectsPerSec", title: "Objects per second" },
] as const;

const INK = 6;

export function overTimeSection(summary: Summary): Section {
  const lead = leadOf(summary);
  const operations = operationsOf(summary);
  const marks = marksOf(summary);
  const rates = RATES.map(({ unit, title }): TimeChart => {
    const shown = operations
      .map(([label, figures], color) => ({ label, figures, color }))
      .filter(({ figures }) => unit === "objectsPerSec" || figures.bytes > 0);
    if (shown.length > 1) shown.push({ label: "total", figures: lead, color: INK });
    const series = shown.map(({ figures: { timeline }, ...look }) => ({
      ...look,
      x: timeAxis(summary, timeline),
      y: timeline[unit],
    }));
    return { kind: "time", title, unit, series, marks };
  }).filter(hasPoints);
  if (rates[0]) rates[0].errors = errorsOf(summary, lead);
  const latencies = operations.map(([op, { timeline }]): TimeChart => {
    const x = timeAxis(summary, timeline);
    const series = [
      { label: "p50", x, y: timeline.p50Ms, color: 2 },
      { label: "p90", x, y: timeline.p90Ms, color: 0 },
      { label: "p99", x, y: timeline.p99Ms, color: INK },
    ];
    return { kind: "time", title: `${op} latency`, unit: "ms", logY: true, series, marks };
  });
  // With one operation the two rates have the same shape.
  const blocks = [...(operations.length === 1 ? rates.slice(0, 1) : rates), ...latencies.filter(hasPoints)];
  return { title: "Over time", note: `Each point covers ${formatDuration(lead.timeline.segmentMs)}.`, blocks };
}

export const distributionChart = (title: string, series: DistributionChart["series"]): DistributionChart => ({
  kind: "distribution",
  title,
  unit: "ms",
  logY: true,
  series,
});

export const latencyDistribution = (summary: Summary): DistributionChart[] =>
  [
    distributionChart(
      "Latency by percentile",
      operationsOf(summary).map(([op, figures]) => distributionOf(op, figures)),
    ),
  ]
    .filter(hasPoints)
    .map((chart) => ({ ...chart, wide: true }));
