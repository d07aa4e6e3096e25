import { ErrorClass } from "@weft/shared/records/error-classes";
import { Accesses } from "./accesses";
import { Bands } from "./bands";
import { OTHER } from "./collections";
import { FailureLog } from "./failures";
import { Histogram, Precision } from "./histogram";
import type { AnalysisOptions } from "./options";
import { Parts, Tally } from "./part";
import type { Row } from "./row";
import { SegmentTable } from "./segments";
import { type Axis, Series } from "./series";
import { Slices } from "./slices";
import { noSpan, stretch } from "./spans";
import type { Window } from "./summary";
import { type Cut, type Edge, Work } from "./work";

/** A bin is then never wider than 1/4,096 of the time that the cell covers. */
export const BINS = 8192;
const MAX_ERROR_CLASSES = 100;
const KNOWN_CLASSES = new Set<string>(Object.values(ErrorClass));
const READS = new Set(["GET", "STAT"]);
const BIT_LENGTHS = Array.from({ length: 54 }, (_, bits) => String(bits));

const bitLengthOf = (bytes: number): number =>
  bytes < 2 ** 32 ? 32 - Math.clz32(bytes) : 64 - Math.clz32(bytes / 2 ** 32);

export interface CellKey {
  stage: number;
  group: number;
  op: string;
  prepare: boolean;
}

/** Everything that is kept about one op of one group. Every reported figure pools some cells. */
export class Cell {
  /** Of all rows, filtered or not, and of those among them that are not warm-up. */
  readonly span = noSpan();
  readonly measuredSpan = noSpan();
  measuredRows = 0;
  readonly tally = new Tally();
  readonly extras = { httpRequests: 0, retries: 0, recovered: 0, resends: 0 };
  readonly bands = new Bands();
  readonly errorLatency = new Histogram(Precision.fine);
  readonly service = new Histogram(Precision.fine);
  readonly failures = new FailureLog();
  readonly hosts: Parts;
  readonly agents: Parts;
  readonly bitLengths?: Parts;
  readonly work: Work;
  /** Shared out over time: successes, and the milliseconds that any request waited or ran. */
  readonly activity: Series;
  /** Where they ended: successes and failures. */
  readonly endings: Series;
  readonly slices: Slices;
  readonly accesses?: Accesses;
  readonly segments?: SegmentTable;
  private readonly instant = noSpan();
  private readonly waited = noSpan();

  /** Rows that start before `skipUntilMs` count as warm-up. `expected` is the window as far as it is known. */
  constructor(
    readonly key: CellKey,
    readonly axis: Axis,
    readonly skipUntilMs: number,
    private readonly expected: Window,
    { segmentTable, byBitLength }: AnalysisOptions,
  ) {
    this.hosts = new Parts(axis);
    this.agents = new Parts(axis);
    this.bitLengths = byBitLength ? new Parts(axis) : undefined;
    this.work = new Work(axis, BINS);
    this.activity = new Series(axis, BINS);
    this.endings = new Series(axis, BINS);
    this.slices = new Slices(axis);
    this.accesses = READS.has(key.op) ? new Accesses() : undefined;
    this.segments = segmentTable && !key.prepare ? new SegmentTable(axis, segmentTable === "hosts") : undefined;
  }

  startBatch(): void {
    this.hosts.startBatch();
    this.agents.startBatch();
  }

  /** A row that is not `wanted` still shapes the window, so that a filter leaves rates comparable. */
  add(row: Row, wanted: boolean): void {
    const { batch, index } = row;
    const agent = this.agents.at(batch.strings, batch.client[index]!);
    agent.threads.add(batch.thread[index]!, row);
    stretch(this.span, row);
    if (row.startMs < this.skipUntilMs) row.measured = false;
    if (row.measured) {
      stretch(this.measuredSpan, row);
      this.measuredRows++;
    }
    if (!wanted) return;
    const host = this.hosts.at(batch.strings, batch.endpoint[index]!);
    if (row.failed) row.errorClass = this.classOf(row);
    this.addOverTime(row);
    host.add(row);
    agent.add(row);
    this.bitLengths?.at(BIT_LENGTHS, bitLengthOf(row.bytes)).add(row);
    this.segments?.add(row, host.name);
    if (row.measured) this.count(row, host.name);
  }

  /** Follows a change of the window's end, unless rows have already been cut at the old one or passed the new one. */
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

  private classOf(row: Row): string {
    const name = row.text("errorClass");
    const seen = this.tally.errorsByClass;
    return !seen || seen.size < MAX_ERROR_CLASSES || seen.has(name) || KNOWN_CLASSES.has(name) ? name : OTHER;
  }

  private addOverTime(row: Row): void {
    const { instant, waited, expected } = this;
    instant.startMs = instant.endMs = row.endMs;
    waited.startMs = row.delayMs > 0 ? row.startMs - row.delayMs : row.startMs;
    waited.endMs = row.endMs;
    const served = !row.failed || row.missing ? 1 : 0;
    this.activity.add(waited, served, row.latency.value);
    this.endings.add(instant, served, 1 - served);
    if (row.failed) return;
    row.before = row.startMs < expected.startMs ? Math.min(1, (expected.startMs - row.startMs) / row.durationMs) : 0;
    row.after = row.endMs > expected.endMs ? Math.min(1, (row.endMs - expected.endMs) / row.durationMs) : 0;
    this.work.add(row);
  }

  private count(row: Row, host: string): void {
    const { batch, index } = row;
    const { extras } = this;
    this.tally.add(row);
    extras.httpRequests += batch.httpRequests[index]!;
    extras.resends += batch.resends[index]!;
    if (batch.attempt[index]! > 1) {
      extras.retries++;
      if (!row.failed) extras.recovered++;
    }
    const slice = this.slices.at(row);
    if (row.failed) {
      if (row.missing) return;
      slice.addError(row.errorClass, host);
      this.errorLatency.take(row.latency);
      this.failures.add(row.errorClass, row);
      return;
    }
    slice.latency.take(row.latency);
    this.bands.add(row);
    if (row.delayMs >= 0) this.service.add(row.durationMs);
    this.accesses?.add(row);
  }
}
