import { OTHER } from "../base/collections";
import { isRefusedKey, NO_TIME, PHASES, type RecordBatch } from "../records/batch";

/**
 * Histogram bounds, five per decade. A bucket's upper bound is at most 67% above its lower one, which limits the error
 * of a quantile.
 */
export const BOUNDS_NS: readonly number[] = [1e5, 1e6, 1e7, 1e8, 1e9, 1e10]
  .flatMap((decade) => [1, 1.5, 2.5, 4, 6].map((step) => step * decade))
  .concat(1e11);
const bounds = Float64Array.from(BOUNDS_NS);

export class Timing {
  count = 0;
  sumNs = 0;
  minNs = Number.POSITIVE_INFINITY;
  maxNs = 0;
  /** Not cumulative. The last bucket counts values above every bound. */
  readonly buckets = new Float64Array(bounds.length + 1);

  add(ns: number): void {
    this.count++;
    this.sumNs += ns;
    if (ns < this.minNs) this.minNs = ns;
    if (ns > this.maxNs) this.maxNs = ns;
    let bucket = 0;
    while (bucket < bounds.length && ns > bounds[bucket]!) bucket++;
    this.buckets[bucket]!++;
  }
}

/** Running totals of the rows that share some labels. A failure adds only to `requests` and `errors`. */
export class RunningTotals {
  requests = 0;
  errors = 0;
  objects = 0;
  bytes = 0;
  /** When the latest row ended, from the run's origin. */
  endNs = 0;
  readonly latency = new Timing();
  readonly ttfb = new Timing();

  constructor(readonly labels: Record<string, string>) {}

  add(batch: RecordBatch, row: number): void {
    const durationNs = batch.durationNs[row]!;
    if (!isRefusedKey(batch, row)) this.requests++;
    this.endNs = Math.max(this.endNs, batch.startNs[row]! + durationNs);
    if (batch.errorClass[row] !== 0) {
      this.errors++;
      return;
    }
    this.objects += batch.objects[row]!;
    this.bytes += batch.bytes[row]!;
    this.latency.add(durationNs + Math.max(0, batch.delayNs[row]!));
    if (batch.lastByteNs[row] !== NO_TIME) this.ttfb.add(Math.max(0, durationNs - batch.lastByteNs[row]!));
    else if (batch.firstByteNs[row] !== NO_TIME) this.ttfb.add(batch.firstByteNs[row]!);
  }
}

type LabelColumn = "op" | "client" | "endpoint" | "errorClass";

export interface Label {
  name: string;
  column: LabelColumn;
  /** The maximum number of distinct values. Servers choose error codes, so memory would otherwise be unbounded. */
  limit: number;
}

/** Splits rows into running totals by their phase and up to three string columns. */
export class RunningTotalsTable {
  private readonly byLabels = new Map<string, RunningTotals>();
  private readonly seen: Set<string>[];

  /** `relabel` may change the labels. Rows whose labels are then equal share one RunningTotals. */
  constructor(
    private readonly labels: Label[],
    private readonly relabel: (labels: Record<string, string>) => Record<string, string> = (same) => same,
  ) {
    this.seen = labels.map(() => new Set());
  }

  get all(): RunningTotals[] {
    return [...this.byLabels.values()];
  }

  /** Strings are looked at once per batch and combination, not per row. */
  add(batch: RecordBatch, only?: "failures"): void {
    const columns = this.labels.map(({ column }) => batch[column]);
    const radix = batch.strings.length;
    const byIndices = new Map<number, RunningTotals>();
    for (let row = 0; row < batch.count; row++) {
      if (only && batch.errorClass[row] === 0) continue;
      let indices = batch.phase[row]!;
      for (let at = 0; at < columns.length; at++) indices = indices * radix + columns[at]![row]!;
      let tally = byIndices.get(indices);
      if (tally === undefined) {
        tally = this.tallyOf(batch, row);
        byIndices.set(indices, tally);
      }
      tally.add(batch, row);
    }
  }

  private tallyOf(batch: RecordBatch, row: number): RunningTotals {
    const found: Record<string, string> = { phase: PHASES[batch.phase[row]!]! };
    for (const [at, { name, column, limit }] of this.labels.entries()) {
      const value = batch.strings[batch[column][row]!]!;
      const seen = this.seen[at]!;
      if (seen.size < limit) seen.add(value);
      if (value !== "") found[name] = seen.has(value) ? value : OTHER;
    }
    const labels = this.relabel(found);
    const key = JSON.stringify(labels);
    if (!this.byLabels.has(key)) this.byLabels.set(key, new RunningTotals(labels));
    return this.byLabels.get(key)!;
  }
}

export const OP_LABEL: Label = { name: "op", column: "op", limit: 32 };
