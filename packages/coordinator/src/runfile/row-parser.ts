import { NO_TIME, PHASES, Phase, type PhaseName } from "@weft/shared/records/batch";
import { BatchBuilder } from "@weft/shared/records/builder";
import type { RunSink } from "@weft/shared/records/sink";
import { printable } from "@weft/shared/text";
import { Byte, FIELDS, type FieldName, messageWithin } from "./layout";
import { LineError, type LineSplitter } from "./line-splitter";
import { TextColumn } from "./text-column";
import { TimeParser } from "./time-parser";
import { classOfWarpError } from "./warp-errors";

/** What every layout since 2019 has. */
const REQUIRED: FieldName[] = ["thread", "op", "bytes", "error", "start", "end"];
/** Rows of the greatest length end a batch early, so that its text stays small. */
const MAX_BATCH_TEXT_BYTES = 8 * 2 ** 20;

export const missingColumns = (header: string[]): string[] => REQUIRED.filter((name) => !header.includes(name));

/** Turns the splitter's lines into batches, finding columns by name. */
export class RowParser {
  lastEndNs = 0;
  private readonly builder = new BatchBuilder();
  private batchNumber = 0;
  private batchTextBytes = 0;
  private readonly time = new TimeParser();
  /** Each column's field. One that the file lacks is the field after the last, which is kept empty. */
  private readonly at: Record<FieldName, number>;
  /** The file has weft's columns, and so its apostrophes. */
  readonly isWefts: boolean;
  private readonly ops = new TextColumn((op) => (/^[a-z][\w-]*$/i.test(op.trim()) ? op.trim().toUpperCase() : ""));
  private readonly phases = new TextColumn((phase) => phase.trim().toLowerCase());
  private readonly clients = new TextColumn();
  private readonly endpoints = new TextColumn();
  private readonly buckets = new TextColumn();
  private readonly failures = new TextColumn();
  private originSecond = 0;
  private originNs = 0;
  private startSecond = 0;
  private startNs = 0;

  constructor(
    private readonly lines: LineSplitter,
    private readonly header: string[],
    private readonly sink: RunSink,
  ) {
    const fieldOf = (name: string): number => (header.includes(name) ? header.indexOf(name) : header.length);
    this.at = { ...(Object.fromEntries(FIELDS.map((name) => [name, fieldOf(name)])) as Record<FieldName, number>) };
    this.isWefts = header.includes("error_class");
  }

  setOrigin(originMs: number): void {
    this.originSecond = Math.floor(originMs / 1000);
    this.originNs = (originMs - this.originSecond * 1000) * 1e6;
  }

  /** The whole second in which the current line's request started, in epoch milliseconds. */
  startSecondMs(): number {
    this.checkFieldCount();
    this.readTime(this.at.start);
    return this.time.second * 1000;
  }

  /** Adds the current line. If it throws, nothing was added. */
  addRow(): void {
    this.checkFieldCount();
    const { at, builder, lines } = this;
    const { batch } = builder;
    const row = batch.count;
    this.readTimes(row);
    batch.thread[row] = this.whole(at.thread, 0xffff_ffff);
    batch.bytes[row] = this.whole(at.bytes, Number.MAX_SAFE_INTEGER);
    batch.objects[row] = this.optionalWhole(at.n_objects, 0xffff_ffff, 1);
    batch.stage[row] = this.optionalWhole(at.stage, 0xffff, 0);
    batch.group[row] = this.optionalWhole(at.group, 0xff, 0);
    batch.attempt[row] = this.optionalWhole(at.attempt, 0xff, 1);
    batch.httpRequests[row] = this.optionalWhole(at.http_requests, 0xffff_ffff, 1);
    batch.resends[row] = this.optionalWhole(at.resends, 0xffff, 0);
    batch.status[row] = this.optionalWhole(at.status, 0xffff, 0);
    batch.op[row] = this.intern(this.ops, at.op);
    if (batch.op[row] === 0) throw this.bad(at.op, "an operation such as GET");
    batch.phase[row] = this.readPhase(batch.strings[batch.op[row]!]!);
    batch.client[row] = this.intern(this.clients, at.client_id);
    batch.endpoint[row] = this.intern(this.endpoints, at.endpoint);
    batch.bucket[row] = this.intern(this.buckets, at.bucket);
    batch.requestId[row] = this.intern(this.failures, at.request_id);
    this.readFailure(row);
    builder.addRowFromBytes(lines.bytes, this.textStart(at.file), lines.to[at.file]!);

    this.lastEndNs = Math.max(this.lastEndNs, batch.startNs[row]! + batch.durationNs[row]!);
    this.batchTextBytes += lines.to[lines.count - 1]! - lines.from[0]!;
    if (builder.full || this.batchTextBytes > MAX_BATCH_TEXT_BYTES) this.flush();
  }

  /** Hands the rows so far to the sink. */
  flush(): void {
    if (this.builder.batch.count === 0) return;
    this.sink.batch(this.builder.batch);
    this.builder.clear();
    this.batchNumber++;
    this.batchTextBytes = 0;
  }

  private checkFieldCount(): void {
    const { lines, header } = this;
    if (lines.count !== header.length) {
      throw new LineError(`it has ${lines.count} fields where the header has ${header.length}`);
    }
    lines.from[header.length] = 0;
    lines.to[header.length] = 0;
  }

  private readTimes(row: number): void {
    const { at, time } = this;
    const { batch } = this.builder;
    this.readTime(at.start);
    this.startSecond = time.second;
    this.startNs = time.ns;
    batch.startNs[row] = this.sinceNs(at.start, this.originSecond, this.originNs);
    // warp stamps with the wall clock, which may step back during a request; its duration_ns does not.
    const durationNs = this.afterStartNs(at.end);
    batch.durationNs[row] =
      durationNs >= 0 ? durationNs : this.optionalWhole(at.duration_ns, Number.MAX_SAFE_INTEGER, 0);
    batch.firstByteNs[row] = this.isEmpty(at.first_byte) ? NO_TIME : Math.max(0, this.afterStartNs(at.first_byte));
    batch.lastByteNs[row] = this.isEmpty(at.last_byte) ? NO_TIME : Math.max(0, this.afterStartNs(at.last_byte));
    batch.delayNs[row] = this.isEmpty(at.planned_start) ? NO_TIME : Math.max(0, -this.afterStartNs(at.planned_start));
  }

  private afterStartNs(field: number): number {
    this.readTime(field);
    return this.sinceNs(field, this.startSecond, this.startNs);
  }

  private sinceNs(field: number, second: number, ns: number): number {
    const spanNs = (this.time.second - second) * 1e9 + (this.time.ns - ns);
    if (Math.abs(spanNs) > Number.MAX_SAFE_INTEGER) throw this.bad(field, "within 104 days of the run's start");
    return spanNs;
  }

  private readTime(field: number): void {
    const { bytes, from, to } = this.lines;
    if (!this.time.parse(bytes, from[field]!, to[field]!))
      throw this.bad(field, "a time like 2026-01-02T03:04:05.678Z");
  }

  private readPhase(op: string): number {
    const { bytes, from, to } = this.lines;
    const field = this.at.phase;
    if (this.isEmpty(field)) return op === "PREPARE" ? Phase.prepare : op === "AUDIT" ? Phase.audit : Phase.measured;
    const phase = PHASES.indexOf(this.phases.text(bytes, from[field]!, to[field]!) as PhaseName);
    if (phase < 0) throw this.bad(field, `one of ${PHASES.join(", ")}`);
    return phase;
  }

  private readFailure(row: number): void {
    const { at, builder, lines } = this;
    const { batch } = builder;
    batch.errorClass[row] = this.intern(this.failures, at.error_class);
    batch.error[row] = 0;
    if (this.isEmpty(at.error)) return;
    const error = this.failures.text(lines.bytes, this.textStart(at.error), lines.to[at.error]!);
    batch.error[row] = builder.intern(messageWithin(error, batch.strings[batch.errorClass[row]!]!));
    if (batch.errorClass[row] !== 0) return;
    batch.errorClass[row] = builder.intern(classOfWarpError(error));
    // warp gives a failure the size that it meant to move.
    batch.bytes[row] = 0;
  }

  private isEmpty(field: number): boolean {
    return this.lines.from[field] === this.lines.to[field];
  }

  private textStart(field: number): number {
    const from = this.lines.from[field]!;
    return this.isWefts && this.lines.bytes[from] === Byte.apostrophe && !this.isEmpty(field) ? from + 1 : from;
  }

  private intern(column: TextColumn, field: number): number {
    return column.intern(
      this.builder,
      this.batchNumber,
      this.lines.bytes,
      this.textStart(field),
      this.lines.to[field]!,
    );
  }

  private optionalWhole(field: number, max: number, absent: number): number {
    return field === this.header.length ? absent : this.whole(field, max);
  }

  private whole(field: number, max: number): number {
    const { bytes, from, to } = this.lines;
    const end = to[field]!;
    let value = from[field] === end ? Number.NaN : 0;
    for (let at = from[field]!; at < end; at++) {
      const digit = bytes[at]! - Byte.zero;
      value = digit >>> 0 > 9 ? Number.NaN : value * 10 + digit;
    }
    if (value <= max) return value;
    throw this.bad(field, `a whole number from 0 to ${max}, in digits only`);
  }

  private bad(field: number, expected: string): LineError {
    return new LineError(
      `${this.header[field]} is "${printable(this.lines.text(field).slice(0, 80))}", not ${expected}`,
    );
  }
}
