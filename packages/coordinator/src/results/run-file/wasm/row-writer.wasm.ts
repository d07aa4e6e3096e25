// The inner loop of writing rows. row-formatter.ts lays the memory out.
import { FieldKind } from "../wasm-contract";
import { LF, TAB } from "./chars";
import { putNumber, putText, putTime } from "./put-field";

/**
 * The memory starts with a table of the fields in order. Each entry has the field's kind and its column's address. A
 * text field also has the addresses of its list's bytes and of the list's end offsets, which are preceded by a 0.
 */
const FIELD_BYTES: usize = 16;

let fieldsEnd: usize = 0;
let startsAt: usize = 0;
let originDay = 0;
let originNs: i64 = 0;

/** The origin is a day from 1970 and nanoseconds into it. */
export function configure(fields: usize, startColumn: usize, day: i32, ns: f64): void {
  fieldsEnd = fields * FIELD_BYTES;
  startsAt = startColumn;
  originDay = day;
  originNs = i64(ns);
}

/** The end of the most recently written rows. */
export let writtenTo: usize = 0;

/** Writes rows from `row` on, until row `count` or address `limit` is reached. Returns the first unwritten row. */
export function writeRows(row: usize, count: usize, firstIndex: f64, at: usize, limit: usize): usize {
  for (; row < count && at < limit; row++) {
    const startNs = originNs + i64(load<f64>(startsAt + 8 * row));
    for (let field: usize = 0; field < fieldsEnd; field += FIELD_BYTES) {
      at = inline.always(putField(at, field, row, u64(i64(firstIndex)) + row, startNs));
      store<u8>(at++, TAB);
    }
    store<u8>(at - 1, LF);
  }
  writtenTo = at;
  return row;
}

function putField(at: usize, field: usize, row: usize, index: u64, startNs: i64): usize {
  const column = load<usize>(field, 4);
  switch (load<i32>(field)) {
    case FieldKind.rowIndex:
      return putNumber(at, index);
    case FieldKind.uint8:
      return putNumber(at, load<u8>(column + row));
    case FieldKind.uint16:
      return putNumber(at, load<u16>(column + 2 * row));
    case FieldKind.uint32:
      return putNumber(at, load<u32>(column + 4 * row));
    case FieldKind.float64:
      return putNumber(at, i64(load<f64>(column + 8 * row)));
    case FieldKind.listedText:
      return putListed(at, field, load<u16>(column + 2 * row));
    case FieldKind.rowText:
      return putListed(at, field, row);
    case FieldKind.start:
      return putTime(at, originDay, startNs);
    case FieldKind.afterStart:
      return putSpanEnd(at, startNs, load<f64>(column + 8 * row), 1);
    case FieldKind.beforeStart:
      return putSpanEnd(at, startNs, load<f64>(column + 8 * row), -1);
    default:
      return putNumber(at, 0);
  }
}

function putListed(at: usize, field: usize, index: usize): usize {
  const bytes = load<usize>(field, 8);
  const ends = load<usize>(field, 12) + 4 * index;
  return putText(at, bytes + load<u32>(ends), bytes + load<u32>(ends, 4));
}

function putSpanEnd(at: usize, startNs: i64, spanNs: f64, sign: i64): usize {
  return spanNs < 0 ? at : putTime(at, originDay, startNs + sign * i64(spanNs));
}
