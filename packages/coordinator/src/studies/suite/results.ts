import { groupBy, leastOf, sumOf } from "@weft/shared/base/collections";
import { formatCount } from "@weft/shared/base/format";
import type { Check } from "@weft/shared/records/notes";
import type { Warning } from "@weft/shared/tally/figures";
import { Histogram, Precision } from "@weft/shared/tally/histogram";
import { jointChecks, mostSevereFirst } from "../../results/checks/checks";
import { coefficientOfVariation, mean, sum } from "../../results/statistics/sample";
import { confidenceInterval } from "../../results/statistics/student";
import { counted } from "../../results/summary/wording";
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

/** A target's figure divided by the leader's. */
export interface Ratio {
  value: number;
  /** Cycles in which both targets have a valid run, with no resume of the suite between the two runs. */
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
  /** The runs that were made only after the suite was resumed, later than the rest of their cycle. */
  lateRuns: number;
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
  /** The figure that decides the leader and the ratios. */
  metric: "objectsPerSec" | "elapsedMs";
  leader?: string;
  cells: Cell[];
}

interface Peak {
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
  /** The checks determine the exit status. */
  checks: Check[];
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
  return {
    mean: mean(values),
    cv: coefficientOfVariation(values),
    low: Math.max(0, interval.low),
    high: interval.high,
  };
}

/** The geometric mean of the per-cycle ratios, so that conditions that affect both targets in a cycle cancel out. */
export function pairedRatio<Cycle>(
  own: Map<Cycle, number>,
  leader: Map<Cycle, number>,
  lowerWins: boolean,
): Ratio | undefined {
  const logs = [...own].flatMap(([cycle, value]) => (leader.has(cycle) ? [Math.log(value / leader.get(cycle)!)] : []));
  const pairs = logs.length;
  if (pairs === 0) return undefined;
  const value = Math.exp(mean(logs));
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

function cellOf(row: Row, target: string, runs: ValidOutcome[], isLate: (run: Outcome) => boolean): Cell {
  const figures = runs.map((run) => run.figures);
  const over = (pick: (run: Figures) => number): Estimate | undefined =>
    runs.length > 0 ? estimateOf(figures.map(pick)) : undefined;
  const addsMarkers = runs.some(({ warnings }) => warnings.some(({ code }) => code === MARKERS));
  return {
    target,
    validRuns: runs.length,
    lateRuns: runs.filter(isLate).length,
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
  const cycleAttempts = groupBy(attempts, ({ slot }) => slot.cycle);
  const isLate = ({ slot }: Outcome): boolean =>
    cycleAttempts.get(slot.cycle)!.some((other) => other.slot.sitting < slot.sitting);
  const cells = targets.map((target) => cellOf(row, target, runs.get(target) ?? [], isLate));
  const rivals = cells.filter((cell) => cell.comparable && cell.validRuns > 0);
  const byCycle = ({ target }: Cell): Map<string, number> =>
    new Map(runs.get(target)!.map(({ slot, figures }) => [`${slot.cycle}/${slot.sitting}`, figures[metric]]));
  const ratioOf = (cell: Cell, other: Cell): Ratio | undefined => pairedRatio(byCycle(cell), byCycle(other), lowerWins);
  // A target is ranked by its worst ratio against any other target, over the cycles that the two share.
  const standings = rivals.flatMap((cell) => {
    const ratios = rivals.flatMap((other) => (other !== cell && ratioOf(cell, other)) || []);
    return ratios.length > 0 ? { cell, worst: leastOf(ratios, ({ value }) => (lowerWins ? 1 / value : value)) } : [];
  });
  // There is no leader unless at least two targets can be compared.
  const leader = standings.sort((a, b) => b.worst - a.worst)[0]?.cell;
  for (const cell of leader ? rivals : []) {
    cell.ratio = cell === leader ? { value: 1, pairs: cell.validRuns, verdict: "leader" } : ratioOf(cell, leader!);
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

function lateWarnings(rows: RowResult[]): Warning[] {
  const late = rows.flatMap(({ cells }) => cells).filter(({ lateRuns }) => lateRuns > 0);
  return [...groupBy(late, ({ target }) => target)].map(([target, cells]) => ({
    code: "late-runs",
    message: `${target} has ${counted(
      sumOf(cells, ({ lateRuns }) => lateRuns),
      "late run",
    )}, made when the suite was resumed. Late runs count in its means, but are not paired with the earlier runs of their cycle.`,
  }));
}

/** A run that failed its own checks is left out, so the suite lacks it. */
function suiteChecks(attempts: Outcome[], validRuns: number, missingRuns: number): Check[] {
  const all = counted(validRuns + missingRuns, "run");
  const complete: Check =
    missingRuns === 0
      ? { name: "complete", status: "passed", evidence: `${formatCount(validRuns)} of ${all} passed their checks` }
      : {
          name: "complete",
          status: "not-proven",
          evidence: `the suite is partial: ${formatCount(missingRuns)} of ${all} failed or did not take place, and no figure counts them`,
        };
  const cleanups = attempts.flatMap(({ file = "", cleanup }) => (cleanup ? { file, checks: [cleanup] } : []));
  return mostSevereFirst([complete, ...jointChecks(cleanups)]);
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
    checks: suiteChecks(sorted, valid.length, missingRuns),
    targets,
    validRuns: valid.length,
    missingRuns,
    warnings: [...warningsOf(valid), ...lateWarnings(rows)],
    rows,
    peaks: peaksOf(rows, targets),
    leftOut,
  };
}
