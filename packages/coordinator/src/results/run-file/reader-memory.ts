import { instantiate, reserve } from "@weft/shared/base/wasm";
import { columnsIn, MAX_BATCH_ROWS, type RecordBatch, ROW_BYTES } from "@weft/shared/records/batch";
import { TABLE_FIELDS } from "./wasm-contract";

/** The exports of wasm/row-reader.wasm.ts. */
export interface RowReader {
  memory: WebAssembly.Memory;
  nextLineAt: WebAssembly.Global;
  select(rows: number, fields: number): void;
  split(start: number, end: number, delimiter: number, fields: number, mostRows: number): number;
  wholeAt(row: number, field: number): number;
  wholes(field: number, into: number, width: number, max: number): number;
  secondAt(row: number, field: number): number;
  startTimes(field: number, into: number, starts: number, originSecond: number, originNs: number): number;
  spans(field: number, into: number, starts: number, sign: 1 | -1, isOptional: boolean): number;
  copyTexts(field: number, into: number, texts: number, usedBytes: number, isGuarded: boolean): void;
  isUniform(field: number): 0 | 1;
}

/** A row holds a key of 1 KiB and an error message. */
export const MAX_ROW_BYTES = 2 ** 20;
/** A note may hold a whole plan. */
export const MAX_COMMENT_BYTES = 16 * 2 ** 20;
/** Text comes in pieces of at most this much, which stay in the processor's cache. */
export const TEXT_PIECE_BYTES = 2 ** 17;
/** Rows of the greatest length end a batch early, so that its text stays small. */
export const MAX_BATCH_TEXT_BYTES = 8 * 2 ** 20;
/** Padding, since text is read and copied in whole SIMD vectors. */
const SPARE_BYTES = 32;

const TABLE_BYTES = 4 * TABLE_FIELDS;
export const STARTS_AT = 2 * TABLE_BYTES;
const COLUMNS_AT = STARTS_AT + 16 * TABLE_FIELDS;
const KEYS_AT = COLUMNS_AT + ROW_BYTES * MAX_BATCH_ROWS;
export const TEXT_AT = KEYS_AT + MAX_BATCH_TEXT_BYTES + MAX_ROW_BYTES + SPARE_BYTES;
const ALL_BYTES = TEXT_AT + MAX_COMMENT_BYTES + TEXT_PIECE_BYTES + SPARE_BYTES;

/**
 * The WebAssembly memory in which text is parsed into batches. It is sized for the limits, but only the pages in use
 * become resident.
 */
export class ReaderMemory {
  readonly reader = instantiate<RowReader>("row-reader");
  private readonly buffer = reserve(this.reader.memory, ALL_BYTES);
  /** The whole memory. A few bytes may be read past a field's end. */
  readonly bytes = Buffer.from(this.buffer);
  readonly view = new DataView(this.buffer);
  /** The current lines' fields, unquoted and row after row, as ranges of `bytes`. */
  readonly from = new Int32Array(this.buffer, 0, TABLE_FIELDS);
  readonly to = new Int32Array(this.buffer, TABLE_BYTES, TABLE_FIELDS);
  readonly batch: RecordBatch = {
    count: 0,
    strings: [],
    keys: this.bytes.subarray(KEYS_AT, TEXT_AT),
    ...columnsIn(this.buffer, COLUMNS_AT, MAX_BATCH_ROWS),
  };
}

let shared: ReaderMemory | undefined;

/**
 * Shared by all readers, since each instance reserves gigabytes of address space. A reader keeps no state in it between
 * calls of `withMemory`.
 */
export const readerMemory = (): ReaderMemory => (shared ??= new ReaderMemory());
