import { groupBy } from "@weft/shared/base/collections";
import { formatBytes, formatCount } from "@weft/shared/base/format";
import { checksSection, verdictUnder } from "../../present/page/checks";
import { type Page, type Section, tableOfRecords } from "../../present/page/page";
import { formatValue } from "../../present/page/units";
import { counted, formatMs } from "../../results/summary/wording";
import type { StudyReport } from "../common/report";
import { chartsOf } from "./charts";
import type { Cell, RowResult, SuiteResults } from "./results";
import { boundName, operationName } from "./row";
import { headlineOf, standingOf } from "./wording";

function lineOf(row: RowResult, cell: Cell, first: boolean): Record<string, string | undefined> {
  const { unit, field } = headlineOf(row);
  const { mean, high, cv } = cell[field] ?? {};
  const { latencyMs, ttfbMs, objectsPerSec } = cell;
  const lead = (text: string): string => (first ? text : "");
  return {
    Size: lead(formatBytes(row.sizeBytes)),
    Workers: lead(formatCount(row.concurrency)),
    Run: lead(boundName(row)),
    Target: cell.target,
    Valid: `${cell.validRuns}/${row.cycles}${cell.lateRuns > 0 ? ` (${cell.lateRuns} late)` : ""}`,
    Mean: mean === undefined ? "-" : formatValue(unit, mean),
    "95% CI ±": high === undefined ? undefined : formatValue(unit, high - mean!),
    CV: cv === undefined ? undefined : `${(100 * cv).toFixed(1)}%`,
    "obj/s": objectsPerSec && field !== "objectsPerSec" ? formatValue("count", objectsPerSec.mean) : undefined,
    Latency: latencyMs && formatMs(latencyMs.mean),
    p99: latencyMs && formatMs(latencyMs.p99),
    TTFB: ttfbMs && formatMs(ttfbMs.mean),
    Errors: cell.errors > 0 ? formatCount(cell.errors) : undefined,
    "Ratio to the leader": standingOf(cell),
  };
}

function operationSection(name: string, rows: RowResult[], targets: string[]): Section {
  const lines = rows.flatMap((row) => row.cells.map((cell, at) => lineOf(row, cell, at === 0)));
  return { title: name, blocks: [...chartsOf(rows, targets), ...tableOfRecords(lines)] };
}

function verdictOf({ complete, checks, validRuns, rows, leftOut }: SuiteResults): Page["verdict"] {
  const sentences = [
    complete && `The suite is complete, with ${counted(validRuns, "valid run")}.`,
    complete && leftOut.length > 0 && `${counted(leftOut.length, "earlier attempt")} failed.`,
    rows.length > 0 && rows.every(({ cycles }) => cycles === 1) && "One cycle gives no intervals.",
  ];
  const tone = validRuns === 0 ? "bad" : leftOut.length > 0 ? "warning" : "good";
  return verdictUnder(checks, { tone, text: sentences.filter(Boolean).join(" ") });
}

function pageOf(results: SuiteResults): Page {
  const { suite, targets, rows, peaks, leftOut, warnings } = results;
  const peakLines = peaks.map(({ operation, target, metric, value, sizeBytes, concurrency }) => ({
    Operation: operation,
    Target: target,
    Peak: formatValue(metric, value),
    Size: formatBytes(sizeBytes),
    Workers: formatCount(concurrency),
  }));
  const leftOutLines = leftOut.map(({ target, row, cycle, cause }) => ({
    Target: target,
    Row: row,
    Cycle: String(cycle),
    Cause: cause,
  }));
  return {
    title: `Suite ${suite}`,
    subtitle: `Targets: ${targets.join(", ")}`,
    verdict: verdictOf(results),
    checks: results.checks,
    warnings: warnings.map(({ message }) => message),
    sections: [
      ...[...groupBy(rows, operationName)].map(([name, family]) => operationSection(name, family, targets)),
      { title: "Peaks", blocks: tableOfRecords(peakLines) },
      { title: "Left out", blocks: tableOfRecords(leftOutLines) },
      checksSection(results.checks),
    ],
  };
}

const recordsOf = ({ suite, rows }: SuiteResults): StudyReport["records"] =>
  rows.flatMap((row) =>
    row.cells.map((cell) => ({
      suite,
      operation: operationName(row),
      size_bytes: row.sizeBytes,
      concurrency: row.concurrency,
      duration_ms: row.durationMs,
      count: row.count,
      objects: row.objects,
      target: cell.target,
      cycles: row.cycles,
      valid_runs: cell.validRuns,
      errors: cell.errors,
      metric: row.metric,
      mean: cell[row.metric]?.mean,
      cv: cell[row.metric]?.cv,
      ci_low: cell[row.metric]?.low,
      ci_high: cell[row.metric]?.high,
      objects_per_sec: cell.objectsPerSec?.mean,
      bytes_per_sec: cell.bytesPerSec?.mean,
      latency_mean_ms: cell.latencyMs?.mean,
      latency_p50_ms: cell.latencyMs?.p50,
      latency_p99_ms: cell.latencyMs?.p99,
      ttfb_mean_ms: cell.ttfbMs?.mean,
      leader: row.leader,
      ratio: cell.ratio?.value,
      ratio_low: cell.ratio?.low,
      ratio_high: cell.ratio?.high,
      verdict: cell.comparable ? cell.ratio?.verdict : "not comparable",
      late_runs: cell.lateRuns,
    })),
  );

export const suiteReport = (results: SuiteResults): StudyReport => ({
  data: results,
  page: pageOf(results),
  records: recordsOf(results),
});
