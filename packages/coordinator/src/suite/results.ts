import { groupBy } from "../analysis/collections";
import { Histogram, Precision } from "../analysis/histogram";
import type { Warning } from "../analysis/summary";
import { coefficientOfVariation, mean, sum } from "../statistics/sample";
import { confidenceInterval } from "../statistics/student";
import type { Figures, Outcome, ValidOutcome } from "./outcome";
import { operationName, type Row, rowKey, rowName } from "./row";
import { slotKey } from "./slot";

/** A mean over cycles. One cycle has no spread, so it gives neither a variation nor an interval. */
export interface Estimate {
  mean: number;
  cv?: number;
  low?: number;
  high?: number;
}

/** A target's figure over the leader's. */
export interface Ratio {
  value: number;
  /** Cycles in which both have a valid run. */
  pairs: number;
  low?: number;
  high?: number;
  verdict: "leader" | "behind" | "ahead" | "no clear difference" | "no interval";
}

/** Over the pooled requests of the valid runs. */
type Delays = Record<"mean" | "p50" | "p99", number>;

export interface Cell {
  target: string;
  validRuns: number;
  errors: number;
  comparable: boolean;
  /** These are absent without a valid run. */
  objectsPerSec?: Estimate;
  bytesPerSec?: Estimate;
  elapsedMs?: Estimate;
  latencyMs?: Delays;
  ttfbMs?: Delays;
  ratio?: Ratio;
}

export interface RowResult extends Row {
  cycles: number;
  /** What the leader and the ratios go by. */
  metric: "objectsPerSec" | "elapsedMs";
  leader?: string;
  cells: Cell[];
}

export interface Peak {
  operation: string;
  target: string;
  metric: "bytesPerSec" | "objectsPerSec";
  value: number;
  sizeBytes: number;
  concurrency: number;
}

export interface SuiteResults {
  schema: 1;
  suite: string;
  /** Every target has a valid run in every cycle of every row. */
  complete: boolean;
  targets: string[];
  validRuns: number;
  /** Places in the matrix that have no valid run. */
  missingRuns: number;
  warnings: Warning[];
  rows: RowResult[];
  peaks: Peak[];
  leftOut: { target: string; row: string; cycle: number; cause: string; file?: string }[];
}

const MARKERS = "deletes-add-markers";

export function estimateOf(values: number[]): Estimate {
  const interval = confidenceInterval(values);
  if (!interval) return { mean: mean(values) };
  return { mean: mean(values), cv: coefficientOfVariation(values), low: interval.low, high: interval.high };
}

/** The geometric mean of the ratios within each cycle, so that what both targets met in a cycle cancels out. */
export function pairedRatio(own: Map<number, number>, leader: Map<number, number>, lowerWins: boolean): Ratio {
  const logs = [...own].flatMap(([cycle, value]) => (leader.has(cycle) ? [Math.log(value / leader.get(cycle)!)] : []));
  const pairs = logs.length;
  const value = pairs > 0 ? Math.exp(mean(logs)) : mean([...own.values()]) / mean([...leader.values()]);
  const interval = confidenceInterval(logs);
  if (!interval) return { value, pairs, verdict: "no interval" };
  const [low, high] = [Math.exp(interval.low), Math.exp(interval.high)];
  const clear = low > 1 === lowerWins ? "behind" : "ahead";
  return { value, pairs, low, high, verdict: low <= 1 && high >= 1 ? "no clear difference" : clear };
}

function delaysOf(runs: (Histogram | undefined)[]): Delays | undefined {
  const pooled = Histogram.of(
    Precision.fine,
    runs.filter((run) => run !== undefined),
  ).latencyIfAny();
  return pooled && { mean: pooled.mean, p50: pooled.p50, p99: pooled.p99 };
}

function cellOf(row: Row, target: string, runs: ValidOutcome[]): Cell {
  const figures = runs.map((run) => run.figures);
  const over = (pick: (run: Figures) => number): Estimate | undefined =>
    runs.length > 0 ? estimateOf(figures.map(pick)) : undefined;
  const addsMarkers = runs.some(({ warnings }) => warnings.some(({ code }) => code === MARKERS));
  return {
    target,
    validRuns: runs.length,
    errors: sum(figures.map(({ errors }) => errors)),
    comparable: !(row.operation === "delete" && addsMarkers),
    objectsPerSec: over((run) => run.objectsPerSec),
    bytesPerSec: row.operation === "put" || row.operation === "get" ? over((run) => run.bytesPerSec) : undefined,
    elapsedMs: row.count === undefined ? undefined : over((run) => run.elapsedMs),
    latencyMs: delaysOf(figures.map((run) => run.latencies)),
    ttfbMs: delaysOf(figures.map((run) => run.firstBytes)),
  };
}

function rowResultOf(attempts: Outcome[], targets: string[], valid: ValidOutcome[]): RowResult {
  const { row } = attempts[0]!.slot;
  const metric = row.count === undefined ? "objectsPerSec" : "elapsedMs";
  const lowerWins = metric === "elapsedMs";
  const runs = groupBy(valid, ({ slot }) => slot.target);
  const cells = targets.map((target) => cellOf(row, target, runs.get(target) ?? []));
  const ranked = cells
    .filter((cell) => cell.comparable && cell.validRuns > 0)
    .sort((a, b) => (a[metric]!.mean - b[metric]!.mean) * (lowerWins ? 1 : -1));
  const byCycle = ({ target }: Cell): Map<number, number> =>
    new Map(runs.get(target)!.map(({ slot, figures }) => [slot.cycle, figures[metric]]));
  // A target with nobody to compare with leads nothing.
  const leader = ranked.length > 1 ? ranked[0] : undefined;
  if (leader) {
    leader.ratio = { value: 1, pairs: leader.validRuns, verdict: "leader" };
    for (const cell of ranked.slice(1)) cell.ratio = pairedRatio(byCycle(cell), byCycle(leader), lowerWins);
  }
  const cycles = attempts.reduce((most, { slot }) => Math.max(most, slot.cycles), 0);
  return { ...row, cycles, metric, leader: leader?.target, cells };
}

function peaksOf(rows: RowResult[], targets: string[]): Peak[] {
  return [...groupBy(rows, operationName)].flatMap(([operation, family]) =>
    (["bytesPerSec", "objectsPerSec"] as const).flatMap((metric) =>
      targets.flatMap((target, at) => {
        const points = family.flatMap(({ cells, sizeBytes, concurrency }) => {
          const value = cells[at]!.comparable ? cells[at]![metric]?.mean : undefined;
          return value === undefined ? [] : [{ operation, target, metric, value, sizeBytes, concurrency }];
        });
        return points.sort((a, b) => b.value - a.value).slice(0, 1);
      }),
    ),
  );
}

/** Each kind of warning once for a target, however many of its runs gave it. */
function warningsOf(valid: ValidOutcome[]): Warning[] {
  const all = valid.flatMap(({ slot, warnings }) =>
    warnings
      .filter(({ code }) => code !== MARKERS || slot.row.operation === "delete")
      .map((warning) => ({ slot, ...warning })),
  );
  return [...groupBy(all, ({ slot, code }) => `${code}/${slot.target}`).values()].map((group) => {
    const { slot, code, message } = group[0]!;
    if (code === MARKERS)
      return { code, message: `${slot.target}'s deletes only add markers, so they are not comparable.` };
    const runs = new Set(group.map((warning) => warning.slot)).size;
    return {
      code,
      message: `${slot.target}, in ${runs > 1 ? `${runs} runs, such as ` : ""}${rowName(slot.row)}: ${message}`,
    };
  });
}

/** A suite's results. Where a place in the matrix has several valid runs, the latest counts. */
export function resultsOf(outcomes: Outcome[]): SuiteResults {
  const sorted = outcomes.toSorted(
    ({ slot: a, startedMs: aMs }, { slot: b, startedMs: bMs }) =>
      a.rowIndex - b.rowIndex || a.targetIndex - b.targetIndex || a.cycle - b.cycle || aMs - bMs,
  );
  const latest = new Map(sorted.filter((run) => run.state === "valid").map((run) => [slotKey(run.slot), run]));
  const valid = [...latest.values()];
  const validByRow = groupBy(valid, ({ slot }) => rowKey(slot.row));
  const byTarget = sorted.toSorted((a, b) => a.slot.targetIndex - b.slot.targetIndex);
  const targets = [...new Set(byTarget.map(({ slot }) => slot.target))];
  const rows = [...groupBy(sorted, ({ slot }) => rowKey(slot.row))].map(([key, attempts]) =>
    rowResultOf(attempts, targets, validByRow.get(key) ?? []),
  );
  const missingRuns = Math.max(0, sorted.reduce((most, { slot }) => Math.max(most, slot.runs), 0) - valid.length);
  const leftOut = sorted.flatMap((run) => {
    const { target, row, cycle } = run.slot;
    return run.state === "valid" ? [] : [{ target, row: rowName(row), cycle, cause: run.cause, file: run.file }];
  });
  return {
    schema: 1,
    suite: sorted[0]?.slot.suite ?? "",
    complete: missingRuns === 0,
    targets,
    validRuns: valid.length,
    missingRuns,
    warnings: warningsOf(valid),
    rows,
    peaks: peaksOf(rows, targets),
    leftOut,
  };
}
