import { keyStart, NO_TIME, PHASES, type RecordBatch } from "@weft/shared/records/batch";
import { Byte, joinError } from "./layout";

/** More than a row's numbers, times and tabs can take. */
const FIXED_ROW_BYTES = 512;

const byteSet = (chars: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(chars.includes(String.fromCharCode(byte))));
/** `#` is among them because some readers take it for a comment in mid-line. */
const NEEDS_QUOTES = byteSet('\t\n\r"#');
/** A spreadsheet would run these as formulas, so they get an apostrophe, as does an apostrophe itself. */
const NEEDS_APOSTROPHE = byteSet("=+-@\t\r'");

/** 0000 to 9999 as little-endian words. */
const FOUR_DIGITS = Uint32Array.from({ length: 10_000 }, (_, n) =>
  Buffer.from(String(n).padStart(4, "0")).readUInt32LE(),
);

/** Writes text as a field. `out` needs room for twice its length and three bytes more. */
function putText(out: Uint8Array, start: number, text: Uint8Array, from: number, to: number): number {
  if (from === to) return start;
  const guarded = NEEDS_APOSTROPHE[text[from]!]!;
  let quoted = Number(text[from] === Byte.space);
  let at = start;
  for (let index = from; index < to; index++) {
    const byte = text[index]!;
    quoted |= NEEDS_QUOTES[byte]!;
    out[at++] = byte;
  }
  if (!quoted && !guarded) return at;

  at = start;
  if (quoted) out[at++] = Byte.quote;
  if (guarded) out[at++] = Byte.apostrophe;
  for (let index = from; index < to; index++) {
    if (text[index] === Byte.quote) out[at++] = Byte.quote;
    out[at++] = text[index]!;
  }
  if (quoted) out[at++] = Byte.quote;
  return at;
}

/** Ready-made bytes, padded so that they can be copied four at a time. */
interface Cell {
  words: Uint32Array;
  length: number;
}

function cellOf(text: string, suffix = "\t"): Cell {
  const source = Buffer.from(text);
  const words = new Uint32Array((source.length >> 1) + 2);
  const bytes = Buffer.from(words.buffer);
  const end = putText(bytes, 0, source, 0, source.length);
  return { words, length: end + bytes.write(suffix, end) };
}

const PHASE_CELLS = PHASES.map((phase) => cellOf(phase));

/** Turns batches into the run file's rows, in one reused buffer. */
export class RowFormatter {
  private out = Buffer.alloc(0);
  private view = new DataView(this.out.buffer);
  private used = 0;
  private readonly originSecond: number;
  private readonly originNs: number;
  /** `2026-01-02T03:04:05.` for recent seconds, each in the slot of its low bits. */
  private readonly dates: ({ second: number; cell: Cell } | undefined)[] = new Array(256).fill(undefined);

  constructor(readonly originMs: number) {
    this.originSecond = Math.floor(originMs / 1000);
    this.originNs = (originMs - this.originSecond * 1000) * 1e6;
  }

  addText(text: string): void {
    this.reserve(text.length * 3);
    this.used += this.out.write(text, this.used);
  }

  /** Adds a line for each row, numbered from `firstIndex`. */
  addRows(batch: RecordBatch, firstIndex: number): void {
    const cells = batch.strings.map((text) => cellOf(text));
    const longest = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
    const errors = new Map<number, Cell>();
    for (let row = 0; row < batch.count; row++) {
      const errorClass = batch.errorClass[row]!;
      const pair = errorClass * 0x1_0000 + batch.error[row]!;
      if (pair !== 0 && !errors.has(pair)) {
        errors.set(pair, cellOf(joinError(batch.strings[errorClass]!, batch.strings[batch.error[row]!]!)));
      }
      this.reserve(FIXED_ROW_BYTES + 8 * longest + 2 * (batch.keyEnd[row]! - keyStart(batch, row)));
      this.addRow(batch, row, firstIndex + row, cells, pair === 0 ? cells[0]! : errors.get(pair)!);
    }
  }

  /** All that was added. The bytes are good until the next addition. */
  take(): Uint8Array {
    const bytes = this.out.subarray(0, this.used);
    this.used = 0;
    return bytes;
  }

  private addRow(batch: RecordBatch, row: number, index: number, cells: Cell[], error: Cell): void {
    // Whole seconds apart from the rest, since nanoseconds from 1970 do not fit a double.
    const seconds = Math.trunc(batch.startNs[row]! / 1e9);
    const second = this.originSecond + seconds;
    const ns = batch.startNs[row]! - seconds * 1e9 + this.originNs;

    let at = this.putNumber(this.used, index);
    at = this.putNumber(at, batch.thread[row]!);
    at = this.putCell(at, cells[batch.op[row]!]!);
    at = this.putCell(at, cells[batch.client[row]!]!);
    at = this.putNumber(at, batch.objects[row]!);
    at = this.putNumber(at, batch.bytes[row]!);
    at = this.putCell(at, cells[batch.endpoint[row]!]!);
    at = this.putTab(putText(this.out, at, batch.keys, keyStart(batch, row), batch.keyEnd[row]!));
    at = this.putCell(at, error);
    at = this.putTime(at, second, ns);
    at = batch.firstByteNs[row] === NO_TIME ? this.putTab(at) : this.putTime(at, second, ns + batch.firstByteNs[row]!);
    at = batch.lastByteNs[row] === NO_TIME ? this.putTab(at) : this.putTime(at, second, ns + batch.lastByteNs[row]!);
    at = this.putTime(at, second, ns + batch.durationNs[row]!);
    at = this.putNumber(at, batch.durationNs[row]!);
    at = this.putNumber(at, 0);
    at = this.putNumber(at, batch.stage[row]!);
    at = this.putNumber(at, batch.group[row]!);
    at = this.putCell(at, PHASE_CELLS[batch.phase[row]!]!);
    at = this.putCell(at, cells[batch.bucket[row]!]!);
    at = batch.delayNs[row] === NO_TIME ? this.putTab(at) : this.putTime(at, second, ns - batch.delayNs[row]!);
    at = this.putNumber(at, batch.attempt[row]!);
    at = this.putNumber(at, batch.httpRequests[row]!);
    at = this.putNumber(at, batch.resends[row]!);
    at = this.putNumber(at, batch.status[row]!);
    at = this.putCell(at, cells[batch.errorClass[row]!]!);
    at = this.putCell(at, cells[batch.requestId[row]!]!);
    this.out[at - 1] = Byte.lf;
    this.used = at;
  }

  private putTab(at: number): number {
    this.out[at] = Byte.tab;
    return at + 1;
  }

  private putCell(at: number, { words, length }: Cell): number {
    for (let word = 0; word * 4 < length; word++) this.view.setUint32(at + word * 4, words[word]!, true);
    return at + length;
  }

  private putNumber(at: number, value: number): number {
    if (value > 0x7fff_ffff) return this.putTab(at + this.out.write(String(value), at, "latin1"));
    let end = at + 1;
    for (let bound = 10; value >= bound; bound *= 10) end++;
    let rest = value | 0;
    for (let digit = end - 1; digit >= at; digit--) {
      const tens = (rest / 10) | 0;
      this.out[digit] = Byte.zero + rest - tens * 10;
      rest = tens;
    }
    return this.putTab(end);
  }

  private putTime(start: number, baseSecond: number, ns: number): number {
    const carried = Math.floor(ns / 1e9);
    const fraction = (ns - carried * 1e9) | 0;
    const at = this.putCell(start, this.dateOf(baseSecond + carried));
    this.out[at] = Byte.zero + ((fraction / 1e8) | 0);
    this.view.setUint32(at + 1, FOUR_DIGITS[((fraction / 10_000) | 0) % 10_000]!, true);
    this.view.setUint32(at + 5, FOUR_DIGITS[fraction % 10_000]!, true);
    this.out[at + 9] = Byte.utc;
    return this.putTab(at + 10);
  }

  private dateOf(second: number): Cell {
    const known = this.dates[second & 255];
    if (known?.second === second) return known.cell;
    const cell = cellOf(new Date(second * 1000).toISOString().slice(0, 19), ".");
    this.dates[second & 255] = { second, cell };
    return cell;
  }

  private reserve(bytes: number): void {
    if (this.used + bytes <= this.out.length) return;
    this.out = Buffer.concat([this.out.subarray(0, this.used)], 2 * (this.used + bytes));
    this.view = new DataView(this.out.buffer, this.out.byteOffset, this.out.length);
  }
}
