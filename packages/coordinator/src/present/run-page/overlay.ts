import { basename } from "node:path";
import type { OperationSummary, Summary } from "../../results/summary/summary";
import { counted } from "../../results/summary/wording";
import { distributionChart, RATES } from "../charts/over-time";
import { distributionOf, hasPoints, marksOf, operationsOf, timeAxis } from "../charts/series";
import { type BarChart, type Page, type Section, type Series, type TimeChart, tableOf } from "../page/page";
import { NONE, TOTALS_HEADER, totalsCells } from "../page/tables";
import { settingsOf } from "./tables";
import { verdictOf } from "./verdict";

export interface OverlayOptions {
  /** What to call each run; by default its file's name. */
  names?: string[];
  /** Each run's palette index, so that the runs of one side can share a colour. */
  colors?: number[];
}

/** More lines than this cannot be read. Bars and tables still have every run. */
const MAX_LINES = 12;

interface Run {
  label: string;
  color: number;
  summary: Summary;
}

function operationSection(op: string, runs: Run[]): Section {
  const parts = runs.flatMap((run) =>
    operationsOf(run.summary).flatMap(([name, figures]) => (name === op ? { ...run, figures } : [])),
  );
  // Spread over the list, so that both sides of a comparison are drawn.
  const drawn = parts.filter((_, index) => index % Math.ceil(parts.length / MAX_LINES) === 0);
  const { unit, title } = RATES[parts.some(({ figures }) => figures.bytes > 0) ? 0 : 1];
  const overTime = (column: typeof unit | "p99Ms"): Series[] =>
    drawn.map(({ label, color, summary, figures: { timeline } }) => ({
      label,
      color,
      x: timeAxis(summary, timeline),
      y: timeline[column],
    }));
  const marks =
    drawn.length > 2
      ? []
      : drawn.flatMap(({ label, summary }) =>
          marksOf(summary).map((mark) => ({ ...mark, label: `${mark.label} (${label})` })),
        );
  const lines: TimeChart[] = [
    { kind: "time", title: `${op}: ${title.toLowerCase()} over time`, unit, series: overTime(unit), marks },
    { kind: "time", title: `${op}: p99 latency over time`, unit: "ms", logY: true, series: overTime("p99Ms"), marks },
  ];
  const spread = distributionChart(
    `${op}: latency by percentile`,
    drawn.map(({ label, color, figures }) => ({ ...distributionOf(label, figures), color })),
  );
  const rateOf = (figures: OperationSummary): number | null => (figures.requests > 0 ? figures[unit] : null);
  const bars: BarChart = {
    kind: "bars",
    title: `${op}: average ${title.toLowerCase()}`,
    unit,
    groups: [{ bars: parts.map(({ label, color, figures }) => ({ label, color, value: rateOf(figures) })) }],
  };
  const rows = parts.map(({ label, figures }) => [label, ...totalsCells(figures)]);
  return {
    title: op,
    note: drawn.length < parts.length ? `The line charts show ${drawn.length} of the ${parts.length} runs.` : undefined,
    blocks: [...[...lines, spread].filter(hasPoints), bars, ...tableOf(undefined, ["Run", ...TOTALS_HEADER], rows)],
  };
}

function settingsSection(runs: Run[]): Section {
  const settings = runs.map(({ summary }) => settingsOf(summary));
  const names = [...new Set(settings.flatMap((one) => Object.keys(one)))];
  const rows = names.map((name) => [name, ...settings.map((one) => one[name] ?? NONE)]);
  const isShared = (row: string[]): boolean => new Set(row.slice(1)).size === 1;
  return {
    title: "Settings",
    blocks: [
      ...tableOf(
        "Different",
        ["Setting", ...runs.map(({ label }) => label)],
        rows.filter((row) => !isShared(row)),
      ),
      ...tableOf(
        "The same in every run",
        ["Setting", "Value"],
        rows.filter(isShared).map((row) => row.slice(0, 2)),
        true,
      ),
    ],
  };
}

/** Several runs on shared axes, each from its own start. */
export function overlayPage(summaries: Summary[], { names, colors }: OverlayOptions): Page {
  const short = summaries.map(({ file }) => basename(file).replace(/\.(csv|json)(\.zst)?$/, ""));
  const labels = names ?? (new Set(short).size === short.length ? short : summaries.map(({ file }) => file));
  const runs = summaries.map(
    (summary, index): Run => ({ summary, label: labels[index]!, color: colors?.[index] ?? index }),
  );
  const ops = [...new Set(summaries.flatMap((summary) => operationsOf(summary).map(([op]) => op)))];
  const troubled = runs
    .map(({ label, summary }) => ({ label, ...verdictOf(summary) }))
    .filter(({ tone }) => tone !== "good");
  const tone = troubled.some((one) => one.tone === "bad") ? "bad" : troubled.length > 0 ? "warning" : "good";
  const findings = troubled.map(({ label, text }) => `${label}: ${text}`).join(" ");
  return {
    title: `weft: ${counted(runs.length, "run")}`,
    verdict: { tone, text: findings || "Every run passed its checks, and no request failed." },
    warnings: runs.flatMap(({ label, summary }) => summary.warnings.map(({ message }) => `${label}: ${message}`)),
    sections: [...ops.map((op) => operationSection(op, runs)), settingsSection(runs)],
  };
}
