import { MAX_BATCH_ROWS, NO_TIME, PHASES, Phase, type PhaseName } from "@weft/shared/records/batch";
import { BatchBuilder } from "@weft/shared/records/builder";
import type { RunSink } from "@weft/shared/records/sink";
import { Columns, type Times } from "./columns";
import { Byte, type FieldName, messageWithin } from "./layout";
import { LineError, type LineSplitter, TABLE_FIELDS } from "./line-splitter";
import { TextColumn } from "./text-column";
import { classOfWarpError } from "./warp-errors";

/** What every layout since 2019 has. */
const REQUIRED: FieldName[] = ["thread", "op", "bytes", "error", "start", "end"];
/** Rows of the greatest length end a batch early, so that its text stays small. */
const MAX_BATCH_TEXT_BYTES = 8 * 2 ** 20;

export const missingColumns = (header: string[]): string[] => REQUIRED.filter((name) => !header.includes(name));

const newTimes = (): Times => ({ seconds: new Float64Array(TABLE_FIELDS), ns: new Float64Array(TABLE_FIELDS) });
const opNameOf = (text: string): string => (/^[a-z][\w-]*$/i.test(text.trim()) ? text.trim().toUpperCase() : "");
/** A phase's code is one more than its index, which leaves 0 for an empty field. */
const UNKNOWN_PHASE = PHASES.length + 1;
const phaseCodeOf = (text: string): number =>
  PHASES.indexOf(text.trim().toLowerCase() as PhaseName) + 1 || UNKNOWN_PHASE;
const phaseOfOp = (op: string): number =>
  op === "PREPARE" ? Phase.prepare : op === "AUDIT" ? Phase.audit : Phase.measured;

/** Turns the splitter's lines into batches, finding columns by name. */
export class RowParser {
  private latestEndNs = -Infinity;
  /** The file has weft's columns, and so its apostrophes. */
  readonly isWefts: boolean;
  private readonly builder = new BatchBuilder();
  private batchNumber = 0;
  private batchTextBytes = 0;
  private readonly columns: Columns;
  private readonly texts: [column: TextColumn, into: Uint16Array][];
  private readonly phaseCodes = new Uint16Array(MAX_BATCH_ROWS);
  private readonly starts = newTimes();
  private readonly others = newTimes();
  private readonly origins = newTimes();

  constructor(
    private readonly lines: LineSplitter,
    private readonly header: string[],
    private readonly sink: RunSink,
  ) {
    const { builder } = this;
    const { batch } = builder;
    this.columns = new Columns(lines, header);
    this.isWefts = header.includes("error_class");
    const intern = (text: string): number => builder.intern(this.unguarded(text));
    const column = (name: FieldName, codeOf = intern) => new TextColumn(lines, header.indexOf(name), codeOf);
    this.texts = [
      [column("op", (op) => builder.intern(opNameOf(this.unguarded(op)))), batch.op],
      [column("phase", phaseCodeOf), this.phaseCodes],
      [column("client_id"), batch.client],
      [column("endpoint"), batch.endpoint],
      [column("bucket"), batch.bucket],
      [column("request_id"), batch.requestId],
      [column("error_class"), batch.errorClass],
    ];
  }

  get lastEndNs(): number {
    return Math.max(0, this.latestEndNs);
  }

  /** How many more rows the batch takes. */
  get room(): number {
    return MAX_BATCH_ROWS - this.builder.batch.count;
  }

  setOrigin(originMs: number): void {
    const second = Math.floor(originMs / 1000);
    this.origins.seconds.fill(second);
    this.origins.ns.fill((originMs - second * 1000) * 1e6);
  }

  /** The whole second in which the current line's request started, in epoch milliseconds. */
  startSecondMs(): number {
    this.checkFieldCount();
    this.columns.times("start", this.starts, false);
    return this.starts.seconds[0]! * 1000;
  }

  /** Adds the current lines. If it throws, nothing was added. */
  addRows(): void {
    this.checkFieldCount();
    const { builder, columns, lines } = this;
    const { batch } = builder;
    const first = batch.count;
    this.readTimes(first);
    columns.wholes("thread", batch.thread, first);
    columns.wholes("bytes", batch.bytes, first);
    columns.wholes("n_objects", batch.objects, first, 1);
    columns.wholes("stage", batch.stage, first);
    columns.wholes("group", batch.group, first);
    columns.wholes("attempt", batch.attempt, first, 1);
    columns.wholes("http_requests", batch.httpRequests, first, 1);
    columns.wholes("resends", batch.resends, first);
    columns.wholes("status", batch.status, first);
    for (const [column, into] of this.texts) column.read(this.batchNumber, into, first);
    this.readPhases(first);
    this.readFailures(first);
    this.addKeys();

    this.batchTextBytes += lines.to[lines.rows * lines.count - 1]! - lines.from[0]!;
    if (builder.full || this.batchTextBytes > MAX_BATCH_TEXT_BYTES) this.flush();
  }

  /** Hands the rows so far to the sink. */
  flush(): void {
    const { count, startNs, durationNs } = this.builder.batch;
    if (count === 0) return;
    for (let row = 0; row < count; row++)
      this.latestEndNs = Math.max(this.latestEndNs, startNs[row]! + durationNs[row]!);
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
  }

  private readTimes(first: number): void {
    const { columns, starts, others } = this;
    const { startNs, durationNs, firstByteNs, lastByteNs, delayNs } = this.builder.batch;
    columns.times("start", starts, false);
    this.subtract("start", starts, this.origins, -Infinity, startNs, first);
    columns.times("end", others, false);
    this.subtract("end", others, starts, -Infinity, durationNs, first);
    // warp stamps with the wall clock, which may step back during a request; its duration_ns does not.
    for (let row = 0; row < this.lines.rows; row++) {
      if (durationNs[first + row]! < 0) durationNs[first + row] = columns.whole("duration_ns", row);
    }
    columns.times("first_byte", others, true);
    this.subtract("first_byte", others, starts, 0, firstByteNs, first);
    columns.times("last_byte", others, true);
    this.subtract("last_byte", others, starts, 0, lastByteNs, first);
    columns.times("planned_start", others, true);
    this.subtract("planned_start", starts, others, 0, delayNs, first);
  }

  private subtract(
    name: FieldName,
    later: Times,
    earlier: Times,
    least: number,
    into: Float64Array,
    first: number,
  ): void {
    for (let row = 0, { rows } = this.lines; row < rows; row++) {
      const spanNs = (later.seconds[row]! - earlier.seconds[row]!) * 1e9 + (later.ns[row]! - earlier.ns[row]!);
      if (Math.abs(spanNs) > Number.MAX_SAFE_INTEGER) {
        throw this.columns.bad(name, row, "within 104 days of the run's start");
      }
      into[first + row] = Number.isNaN(spanNs) ? NO_TIME : Math.max(least, spanNs);
    }
  }

  private readPhases(first: number): void {
    const { op, phase, strings } = this.builder.batch;
    for (let at = first, end = first + this.lines.rows; at < end; at++) {
      const code = this.phaseCodes[at]!;
      if (op[at] === 0) throw this.columns.bad("op", at - first, "an operation such as GET");
      if (code === UNKNOWN_PHASE) throw this.columns.bad("phase", at - first, `one of ${PHASES.join(", ")}`);
      phase[at] = code > 0 ? code - 1 : phaseOfOp(strings[op[at]!]!);
    }
  }

  private readFailures(first: number): void {
    const { from, to, rows, count } = this.lines;
    const { error } = this.builder.batch;
    for (let row = 0, at = this.columns.fieldOf("error"); row < rows; row++, at += count) {
      if (from[at] === to[at]) error[first + row] = 0;
      else this.readFailure(first + row, this.unguarded(this.lines.text(at)));
    }
  }

  private readFailure(row: number, error: string): void {
    const { builder } = this;
    const { batch } = builder;
    batch.error[row] = builder.intern(messageWithin(error, batch.strings[batch.errorClass[row]!]!));
    if (batch.errorClass[row] !== 0) return;
    batch.errorClass[row] = builder.intern(classOfWarpError(error));
    // warp gives a failure the size that it meant to move.
    batch.bytes[row] = 0;
  }

  private addKeys(): void {
    const { view, from, to, rows, count } = this.lines;
    const field = this.columns.fieldOf("file");
    for (let row = 0, at = field; row < rows; row++, at += count) {
      const start = field < 0 ? 0 : from[at]!;
      const end = field < 0 ? 0 : to[at]!;
      const isGuarded = this.isWefts && start < end && view.getUint8(start) === Byte.apostrophe;
      this.builder.addRowFromBytes(view, isGuarded ? start + 1 : start, end);
    }
  }

  private unguarded(text: string): string {
    return this.isWefts && text.startsWith("'") ? text.slice(1) : text;
  }
}
