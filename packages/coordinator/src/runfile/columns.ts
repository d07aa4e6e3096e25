import { printable } from "@weft/shared/text";
import { Byte, type FieldName } from "./layout";
import { LineError, type LineSplitter } from "./line-splitter";
import { TimeParser } from "./time-parser";

type WholeColumn = Float64Array | Uint32Array | Uint16Array | Uint8Array;
const MAX_BY_WIDTH: Record<number, number> = { 1: 0xff, 2: 0xffff, 4: 0xffff_ffff, 8: Number.MAX_SAFE_INTEGER };

/** Times of the current rows, each as seconds from 1970 and nanoseconds. An empty field's second is NaN. */
export interface Times {
  seconds: Float64Array;
  ns: Float64Array;
}

/** Reads the splitter's current rows a column at a time, since one tight loop costs far less than a call per field. */
export class Columns {
  private readonly time = new TimeParser();

  constructor(
    private readonly lines: LineSplitter,
    private readonly header: string[],
  ) {}

  /** Or -1. */
  fieldOf(name: FieldName): number {
    return this.header.indexOf(name);
  }

  /** Writes to `into` from `first` on. Every row gets `absent` if the file lacks the column. */
  wholes(name: FieldName, into: WholeColumn, first: number, absent: number = 0): void {
    const { bytes, from, to, rows, count } = this.lines;
    const field = this.fieldOf(name);
    if (field < 0) return void into.fill(absent, first, first + rows);
    const max = MAX_BY_WIDTH[into.BYTES_PER_ELEMENT]!;
    for (let row = 0, at = field; row < rows; row++, at += count) {
      const value = wholeIn(bytes, from[at]!, to[at]!);
      if (!(value <= max)) throw this.notWhole(name, row, max);
      into[first + row] = value;
    }
  }

  /** Of one row, and 0 if the file lacks the column. */
  whole(name: FieldName, row: number): number {
    const { bytes, from, to, count } = this.lines;
    const field = this.fieldOf(name);
    const value = field < 0 ? 0 : wholeIn(bytes, from[row * count + field]!, to[row * count + field]!);
    if (!(value <= Number.MAX_SAFE_INTEGER)) throw this.notWhole(name, row, Number.MAX_SAFE_INTEGER);
    return value;
  }

  times(name: FieldName, { seconds, ns }: Times, mayBeEmpty: boolean): void {
    const { time } = this;
    const { view, from, to, rows, count } = this.lines;
    const field = this.fieldOf(name);
    if (field < 0) return void seconds.fill(Number.NaN, 0, rows);
    for (let row = 0, at = field; row < rows; row++, at += count) {
      if (from[at] === to[at] && mayBeEmpty) {
        seconds[row] = Number.NaN;
      } else {
        if (!time.parse(view, from[at]!, to[at]!)) throw this.bad(name, row, "a time like 2026-01-02T03:04:05.678Z");
        seconds[row] = time.second;
        ns[row] = time.ns;
      }
    }
  }

  bad(name: FieldName, row: number, expected: string): LineError {
    const text = this.lines.text(row * this.lines.count + this.fieldOf(name));
    return new LineError(`${name} is "${printable(text.slice(0, 80))}", not ${expected}`);
  }

  private notWhole(name: FieldName, row: number, max: number): LineError {
    return this.bad(name, row, `a whole number from 0 to ${max}, in digits only`);
  }
}

/** Or NaN. */
function wholeIn(bytes: Buffer, from: number, to: number): number {
  let value = from === to ? Number.NaN : 0;
  for (let at = from; at < to; at++) {
    const digit = bytes[at]! - Byte.zero;
    value = digit >>> 0 > 9 ? Number.NaN : value * 10 + digit;
  }
  return value;
}
