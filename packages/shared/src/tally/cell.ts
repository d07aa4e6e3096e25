import { OTHER } from "../base/collections";
import { MAX_BATCH_ROWS } from "../records/batch";
import { ErrorClass } from "../records/error-classes";
import { Accesses } from "./accesses";
import { Bands } from "./bands";
import { FailureLog } from "./failures";
import type { Window } from "./figures";
import { Histogram, Precision } from "./histogram";
import type { AnalysisOptions } from "./options";
import { Parts, Tally } from "./part";
import type { Rows } from "./rows";
import { SegmentTable } from "./segments";
import { Grouper, Selection } from "./selection";
import { type Axis, Series } from "./series";
import { type Slice, Slices } from "./slices";
import { noSpan } from "./spans";
import { type Cut, type Edge, Volume } from "./volume";

/** A bin is then never wider than 1/4,096 of the time that the cell covers. */
export const BINS = 8192;
/** A cell at full detail costs over 1 MiB. If there are many cells, the later ones keep less sub-second detail. */
const FEW_BINS = 128;
const FEW_SLICES = 4;
const MAX_ERROR_CLASSES = 100;
const KNOWN_CLASSES = new Set<string>(Object.values(ErrorClass));
const READS = new Set(["GET", "STAT"]);

const bitLengthOf = (bytes: number): number =>
  bytes < 2 ** 32 ? 32 - Math.clz32(bytes) : 64 - Math.clz32(bytes / 2 ** 32);

// Scratch buffers, reused to avoid allocating for each batch.
const grouper = new Grouper();
const filtered = new Selection();
const bitLengthOfRow = new Uint16Array(MAX_BATCH_ROWS);

export interface CellKey {
  stage: number;
  group: number;
  op: string;
  prepare: boolean;
}

/** Everything that is kept about one op of one group. Every reported figure pools some cells. */
export class Cell {
  /** The time span of all rows, and of those that are not warm-up. Both ignore the filters. */
  readonly span = noSpan();
  readonly measuredSpan = noSpan();
  /** The number of measured rows that had a planned start, ignoring the filters. */
  pacedRows = 0;
  /** The span, count and total duration of the successes, including the warm-up. */
  readonly successSpan = noSpan();
  successes = 0;
  successNs = 0;
  readonly tally = new Tally();
  readonly extras = { httpRequests: 0, retries: 0, recovered: 0, resends: 0 };
  readonly bands = new Bands();
  readonly errorLatency = new Histogram(Precision.fine);
  readonly service = new Histogram(Precision.fine);
  readonly failures = new FailureLog();
  readonly hosts: Parts;
  readonly agents: Parts;
  readonly bitLengths?: Parts;
  readonly buckets?: Parts;
  /** `work` spreads each request over its duration. `finished` counts each request at its end. */
  readonly work: Volume;
  readonly finished: Volume;
  /** Spread over time: successes, and the milliseconds that any request waited or ran. */
  readonly activity: Series;
  /** Successes and failures, each counted at its end time. */
  readonly endings: Series;
  readonly slices: Slices;
  readonly accesses?: Accesses;
  readonly segments?: SegmentTable;
  private readonly errorClasses = new Set<string>();

  /** Rows that start before `skipUntilMs` count as warm-up. `expected` is the window as far as it is known. */
  constructor(
    readonly key: CellKey,
    readonly axis: Axis,
    readonly skipUntilMs: number,
    private readonly expected: Window,
    { segmentTable, byBitLength, byBucket, isOneOfMany }: AnalysisOptions & { byBucket: boolean; isOneOfMany: boolean },
  ) {
    this.hosts = new Parts(axis, expected);
    this.agents = new Parts(axis, expected);
    this.bitLengths = byBitLength ? new Parts(axis, expected) : undefined;
    this.buckets = byBucket ? new Parts(axis, expected) : undefined;
    const bins = isOneOfMany ? FEW_BINS : BINS;
    this.work = new Volume(axis, bins, expected, "startMs", BINS);
    this.finished = new Volume(axis, bins, expected, "endMs", BINS);
    this.activity = new Series(axis, bins, BINS);
    this.endings = new Series(axis, bins, BINS);
    this.slices = new Slices(axis, isOneOfMany ? FEW_SLICES : undefined);
    this.accesses = READS.has(key.op) ? new Accesses() : undefined;
    this.segments = segmentTable && !key.prepare ? new SegmentTable(axis, segmentTable === "hosts") : undefined;
  }

  /** A row that is not `wanted` still affects the window, so that filtered rates stay comparable. */
  add(rows: Rows, all: Selection, wanted?: Uint8Array): void {
    const { strings, client, endpoint, bucket, delayNs } = rows.batch;
    if (this.skipUntilMs > -Infinity) rows.skipUntil(this.skipUntilMs, all);
    const { measured } = rows.outcomesOf(all);
    rows.stretch(this.span, all);
    rows.stretch(this.measuredSpan, measured);
    for (let at = measured.from; at < measured.to; at++) if (delayNs[measured.indices[at]!]! >= 0) this.pacedRows++;
    grouper.each(all, client, (agent, some) => this.agents.named(strings[agent]!).threads.add(rows, some));

    const selection = wanted ? filtered.pick(all, wanted, 1) : all;
    if (rows.hasFailures) this.classifyFailures(rows, selection);
    grouper.each(selection, endpoint, (host, some) => this.hosts.named(strings[host]!).add(rows, some));
    grouper.each(selection, client, (agent, some) => this.agents.named(strings[agent]!).add(rows, some));
    if (this.buckets)
      grouper.each(selection, bucket, (name, some) => this.buckets!.named(strings[name]!).add(rows, some));
    if (this.bitLengths) addByBitLength(this.bitLengths, rows, selection);
    if (this.segments) this.addToSegments(this.segments, rows, selection);
    this.count(rows, selection);
  }

  /** Moves the expected window's end, unless rows already extend past the old end or the new one. */
  expectEnd(endMs: number): void {
    if (this.span.endMs <= Math.min(endMs, this.expected.endMs)) this.expected.endMs = endMs;
  }

  cutAt({ startMs, endMs }: Window): Cut {
    const edge = (clear: boolean, expected: boolean): Edge => (clear ? "clear" : expected ? "expected" : "late");
    return {
      startMs,
      endMs,
      start: edge(startMs <= this.span.startMs, startMs === this.expected.startMs),
      end: edge(endMs >= this.span.endMs, endMs === this.expected.endMs),
    };
  }

  private classifyFailures(rows: Rows, selection: Selection): void {
    const seen = this.errorClasses;
    for (let at = selection.from; at < selection.to; at++) {
      const row = selection.indices[at]!;
      if (!rows.failed[row]) continue;
      const given = rows.text("errorClass", row);
      const name = seen.size < MAX_ERROR_CLASSES || seen.has(given) || KNOWN_CLASSES.has(given) ? given : OTHER;
      if (rows.measured[row] && !rows.isMissing(row)) seen.add(name);
      rows.errorClass[row] = name;
    }
  }

  private hostOf(rows: Rows, row: number): string {
    return this.hosts.named(rows.text("endpoint", row)).name;
  }

  private addToSegments(segments: SegmentTable, rows: Rows, selection: Selection): void {
    for (let at = selection.from; at < selection.to; at++) {
      segments.add(rows, selection.indices[at]!, this.hostOf(rows, selection.indices[at]!));
    }
  }

  private count(rows: Rows, selection: Selection): void {
    const { dueMs, endMs, served, unserved, latency } = rows;
    const outcomes = rows.outcomesOf(selection);
    const { succeeded, measured, measuredSuccesses } = outcomes;
    this.activity.add({ startMs: dueMs, endMs, a: served, b: latency.values }, selection);
    this.endings.add({ startMs: endMs, endMs, a: served, b: unserved }, selection);
    this.work.add(rows, succeeded);
    this.finished.add(rows, succeeded);
    rows.stretch(this.successSpan, succeeded);
    this.successes += succeeded.count;
    this.successNs += succeeded.sum(rows.batch.durationNs);
    this.tally.add(rows, outcomes);
    this.addExtras(rows, measured);
    this.bands.add(rows, measuredSuccesses);
    this.addService(rows, measuredSuccesses);
    this.accesses?.add(rows, measuredSuccesses);
    this.slices.each(endMs, measured, (slice, run) => this.addToSlice(slice, rows, run));
  }

  private addExtras({ batch, failed }: Rows, { indices, from, to }: Selection): void {
    const { httpRequests, resends, attempt } = batch;
    const { extras } = this;
    for (let at = from; at < to; at++) {
      const row = indices[at]!;
      extras.httpRequests += httpRequests[row]!;
      extras.resends += resends[row]!;
      if (attempt[row]! <= 1 || httpRequests[row] === 0) continue;
      extras.retries++;
      if (!failed[row]) extras.recovered++;
    }
  }

  private addService(rows: Rows, successes: Selection): void {
    const { delayNs } = rows.batch;
    for (let at = successes.from; at < successes.to; at++) {
      const row = successes.indices[at]!;
      if (delayNs[row]! >= 0) this.service.add(rows.durationMs(row));
    }
  }

  private addToSlice(slice: Slice, rows: Rows, run: Selection): void {
    if (!rows.hasFailures) return void slice.latency.addAll(rows.latency, run);
    for (let at = run.from; at < run.to; at++) {
      const row = run.indices[at]!;
      const latencyMs = rows.latency.values[row]!;
      if (!rows.failed[row]) slice.latency.add(latencyMs);
      else if (!rows.isMissing(row)) {
        slice.addError(rows.errorClass[row]!, this.hostOf(rows, row));
        this.errorLatency.add(latencyMs);
        this.failures.add(rows.errorClass[row]!, rows, row);
      }
    }
  }
}

function addByBitLength(parts: Parts, rows: Rows, selection: Selection): void {
  for (let at = selection.from; at < selection.to; at++) {
    bitLengthOfRow[selection.indices[at]!] = bitLengthOf(rows.batch.bytes[selection.indices[at]!]!);
  }
  grouper.each(selection, bitLengthOfRow, (bits, some) => parts.named(String(bits)).add(rows, some));
}
