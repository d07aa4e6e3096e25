import { printable } from "@weft/shared/base/format";
import { keyStart, NO_TIME, type RecordBatch } from "@weft/shared/records/batch";
import type { Column } from "./field-sources";
import type { FieldName } from "./layout";
import { LineError, type LineSplitter } from "./line-splitter";
import { type RowReader, STARTS_AT } from "./reader-memory";

const MAX_BY_WIDTH: Record<number, number> = { 1: 0xff, 2: 0xffff, 4: 0xffff_ffff, 8: Number.MAX_SAFE_INTEGER };

/** Reads the splitter's current rows a column at a time, into the next free rows of the reader memory's batch. */
export class Columns {
  private readonly batch: RecordBatch;
  private readonly reader: RowReader;
  private readonly fields: Map<string, number>;

  constructor(
    private readonly lines: LineSplitter,
    header: string[],
  ) {
    ({ batch: this.batch, reader: this.reader } = lines.memory);
    this.fields = new Map(header.map((name) => [name, header.indexOf(name)]));
  }

  /** The column's index, or -1 if the file lacks it. */
  fieldOf(name: FieldName): number {
    return this.fields.get(name) ?? -1;
  }

  /** Every row gets `absent` if the file lacks the column. */
  wholes(name: FieldName, into: Column, absent: number = 0): void {
    const field = this.fieldOf(name);
    if (field < 0) return void this.fill(into, absent);
    const max = MAX_BY_WIDTH[into.BYTES_PER_ELEMENT]!;
    const refused = this.reader.wholes(field, this.addressIn(into), into.BYTES_PER_ELEMENT, max);
    if (refused >= 0) throw this.notWhole(name, refused, max);
  }

  /** One row's integer, or 0 if the file lacks the column. */
  whole(name: FieldName, row: number): number {
    const value = this.fieldOf(name) < 0 ? 0 : this.reader.wholeAt(row, this.fieldOf(name));
    if (!(value <= Number.MAX_SAFE_INTEGER)) throw this.notWhole(name, row, Number.MAX_SAFE_INTEGER);
    return value;
  }

  /** One row's time, in seconds since 1970. */
  second(name: FieldName, row: number): number {
    const second = this.reader.secondAt(row, this.fieldOf(name));
    if (Number.isNaN(second)) throw this.bad(name, row, "a time like 2026-01-02T03:04:05.678Z");
    return second;
  }

  starts(into: Float64Array, originMs: number): void {
    const second = Math.floor(originMs / 1000);
    const ns = (originMs - second * 1000) * 1e6;
    this.checkTimes(
      "start",
      this.reader.startTimes(this.fieldOf("start"), this.addressIn(into), STARTS_AT, second, ns),
    );
  }

  /** Call after `starts`. Reads each row's time as an offset after its start, or before it if `sign` is -1. */
  spans(name: FieldName, into: Float64Array, sign: 1 | -1, isOptional: boolean): void {
    const field = this.fieldOf(name);
    if (field < 0) this.fill(into, NO_TIME);
    else this.checkTimes(name, this.reader.spans(field, this.addressIn(into), STARTS_AT, sign, isOptional));
  }

  /** With `isGuarded`, a leading apostrophe is a spreadsheet escape and not part of the key. */
  keys(isGuarded: boolean): void {
    const { keys, keyEnd, count } = this.batch;
    const field = this.fieldOf("file");
    if (field < 0) this.fill(keyEnd, 0);
    else this.reader.copyTexts(field, this.addressIn(keyEnd), keys.byteOffset, keyStart(this.batch, count), isGuarded);
  }

  fill(column: Column, value: number): void {
    column.fill(value, this.batch.count, this.batch.count + this.lines.rows);
  }

  bad(name: FieldName, row: number, expected: string): LineError {
    const text = this.lines.text(row * this.lines.count + this.fieldOf(name));
    return new LineError(`${name} is "${printable(text.slice(0, 80))}", not ${expected}`);
  }

  private addressIn(column: Column): number {
    return column.byteOffset + this.batch.count * column.BYTES_PER_ELEMENT;
  }

  private checkTimes(name: FieldName, refused: number): void {
    if (refused < 0) return;
    this.second(name, refused);
    throw this.bad(name, refused, "within 104 days of the run's start");
  }

  private notWhole(name: FieldName, row: number, max: number): LineError {
    return this.bad(name, row, `a whole number from 0 to ${max}, in digits only`);
  }
}
