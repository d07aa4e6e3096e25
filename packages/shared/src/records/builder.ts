import { viewOf } from "../bytes";
import { COLUMN_NAMES, COLUMNS, MAX_BATCH_ROWS, type RecordBatch } from "./batch";

/** Fills one reusable batch: `addRow` gives the row, and the caller sets its columns. */
export class BatchBuilder {
  readonly batch: RecordBatch;
  private readonly indices = new Map<string, number>();
  private keys: Buffer;
  private keyView: DataView;
  private keysUsed = 0;

  constructor(private readonly capacity: number = MAX_BATCH_ROWS) {
    this.keys = Buffer.alloc(capacity * 64);
    this.keyView = viewOf(this.keys);
    const columns = COLUMN_NAMES.map((name) => [name, new COLUMNS[name](capacity)]);
    this.batch = { count: 0, strings: [], keys: this.keys, ...Object.fromEntries(columns) };
    this.clear();
  }

  get full(): boolean {
    return this.batch.count === this.capacity;
  }

  addRow(key: string): number {
    this.reserveKey(key.length * 3);
    return this.endRow(this.keys.write(key, this.keysUsed));
  }

  /** As `addRow`, for a key that is UTF-8 already. */
  addRowFromBytes(source: DataView, from: number, to: number): number {
    this.reserveKey(to - from);
    const { keyView } = this;
    const shift = this.keysUsed - from;
    // For keys of usual length a loop beats the call into native code.
    let at = from;
    for (; at + 4 <= to; at += 4) keyView.setInt32(at + shift, source.getInt32(at, true), true);
    for (; at < to; at++) keyView.setUint8(at + shift, source.getUint8(at));
    return this.endRow(to - from);
  }

  intern(text: string): number {
    let index = this.indices.get(text);
    if (index === undefined) {
      index = this.batch.strings.push(text) - 1;
      this.indices.set(text, index);
    }
    return index;
  }

  /** Starts again. Columns keep their old values, so a caller sets the same columns in every row. */
  clear(): void {
    this.batch.count = 0;
    this.batch.strings = [];
    this.keysUsed = 0;
    this.indices.clear();
    this.intern("");
  }

  private reserveKey(bytes: number): void {
    if (this.keysUsed + bytes <= this.keys.length) return;
    this.keys = Buffer.concat([this.keys], 2 * (this.keysUsed + bytes));
    this.keyView = viewOf(this.keys);
    this.batch.keys = this.keys;
  }

  private endRow(keyBytes: number): number {
    this.keysUsed += keyBytes;
    this.batch.keyEnd[this.batch.count] = this.keysUsed;
    return this.batch.count++;
  }
}
