// The inner loops of reading rows. reader-memory.ts lays out the memory, with one vector of padding after each part.
import { TABLE_FIELDS } from "../wasm-contract";
import { APOSTROPHE, CR, charAt, HASH, LF, QUOTE, SPACE, ZERO } from "./chars";
import { ns, parseTime, second } from "./parse-time";

const NO_TIME: f64 = -1;

/**
 * The memory starts with the start offsets of the current rows' fields, row after row, followed by their end offsets.
 */
const FIELD_BYTES: usize = 4;
const ENDS_AT: usize = FIELD_BYTES * TABLE_FIELDS;
let rowCount: usize = 0;
let rowBytes: usize = 0;

/** Sets the number of rows in the table, and the number of fields in each. */
export function select(rows: usize, fields: usize): void {
  rowCount = rows;
  rowBytes = fields * FIELD_BYTES;
}

function fromOf(row: usize, field: usize): usize {
  return load<u32>(row * rowBytes + field * FIELD_BYTES);
}

function toOf(row: usize, field: usize): usize {
  return load<u32>(row * rowBytes + field * FIELD_BYTES, ENDS_AT);
}

/** Where the line after the last split row starts. */
export let nextLineAt: usize = 0;

/**
 * Fills the table, and returns the number of rows. It stops at a line that may be blank or a comment, does not end
 * before `end`, contains a quote, or has a different number of fields.
 */
export function split(start: usize, end: usize, delimiter: u8, fields: usize, mostRows: usize): usize {
  const delimiters = i8x16.splat(delimiter);
  let rows: usize = 0;
  let slot: usize = 0;
  let fieldsLeft = fields;
  let from = start;
  nextLineAt = start;
  for (let at = start; at < end; at += 16) {
    const text = v128.load(at);
    const stops = v128.or(i8x16.eq(text, i8x16.splat(LF)), i8x16.eq(text, i8x16.splat(QUOTE)));
    for (let marks = i8x16.bitmask(v128.or(stops, i8x16.eq(text, delimiters))); marks !== 0; marks &= marks - 1) {
      const to = at + ctz(marks);
      store<u32>(slot, from);
      store<u32>(slot, to, ENDS_AT);
      from = to + 1;
      if (--fieldsLeft > 0) {
        if (charAt(to) !== delimiter) return rows;
      } else {
        if (charAt(to) !== LF || to >= end || charAt(nextLineAt) <= SPACE || charAt(nextLineAt) === HASH) return rows;
        if (charAt(to - 1) === CR) store<u32>(slot, to - 1, ENDS_AT);
        nextLineAt = from;
        fieldsLeft = fields;
        if (++rows === mostRows) return rows;
      }
      slot += FIELD_BYTES;
    }
  }
  return rows;
}

/** The field's integer value, or NaN if it is invalid. */
export function wholeAt(row: usize, field: usize): f64 {
  const to = toOf(row, field);
  let at = fromOf(row, field);
  let value: u64 = 0;
  if (at === to) return f64.NaN;
  do {
    const digit = u32(charAt(at)) - ZERO;
    if (digit > 9 || value > u64(f64.MAX_SAFE_INTEGER)) return f64.NaN;
    value = value * 10 + digit;
  } while (++at < to);
  return f64(i64(value));
}

// `wholes`, `startTimes` and `spans` write one value per row at `into`, and return the first invalid row, or -1.

/** The values are unsigned integers of `width` bytes, or doubles if that is 8. */
export function wholes(field: usize, into: usize, width: usize, max: f64): isize {
  for (let row: usize = 0; row < rowCount; row++, into += width) {
    const value = inline.always(wholeAt(row, field));
    if (!(value <= max)) return row;
    if (width === 8) store<f64>(into, value);
    else if (width === 4) store<u32>(into, u32(i64(value)));
    else if (width === 2) store<u16>(into, u16(i64(value)));
    else store<u8>(into, u8(i64(value)));
  }
  return -1;
}

/** Seconds since 1970, or NaN if the field is not a valid time. */
export function secondAt(row: usize, field: usize): f64 {
  return parseTime(fromOf(row, field), toOf(row, field)) ? second : f64.NaN;
}

/** Nanoseconds from the origin. The rows' seconds and nanoseconds are also left at `starts`, for `spans`. */
export function startTimes(field: usize, into: usize, starts: usize, originSecond: f64, originNs: f64): isize {
  for (let row: usize = 0; row < rowCount; row++, into += 8, starts += 16) {
    if (!parseTime(fromOf(row, field), toOf(row, field))) return row;
    const sinceNs = (second - originSecond) * 1e9 + (ns - originNs);
    if (abs(sinceNs) > f64.MAX_SAFE_INTEGER) return row;
    store<f64>(into, sinceNs);
    store<f64>(starts, second);
    store<f64>(starts, ns, 8);
  }
  return -1;
}

/** Nanoseconds after each row's start, or before it if `sign` is -1. An optional one is NO_TIME or at least 0. */
export function spans(field: usize, into: usize, starts: usize, sign: f64, isOptional: bool): isize {
  for (let row: usize = 0; row < rowCount; row++, into += 8, starts += 16) {
    const from = fromOf(row, field);
    const to = toOf(row, field);
    let spanNs = NO_TIME;
    if (from < to || !isOptional) {
      if (!parseTime(from, to)) return row;
      spanNs = sign * ((second - load<f64>(starts)) * 1e9 + (ns - load<f64>(starts, 8)));
      if (abs(spanNs) > f64.MAX_SAFE_INTEGER) return row;
      if (isOptional && spanNs <= 0) spanNs = 0;
    }
    store<f64>(into, spanNs);
  }
  return -1;
}

/** Adds each row's text to the `usedBytes` at `texts`, and writes where it ends. */
export function copyTexts(field: usize, into: usize, texts: usize, usedBytes: usize, isGuarded: bool): void {
  for (let row: usize = 0; row < rowCount; row++, into += 4) {
    const to = toOf(row, field);
    let from = fromOf(row, field);
    if (isGuarded && from < to && charAt(from) === APOSTROPHE) from++;
    for (let done: usize = 0; done < to - from; done += 16)
      v128.store(texts + usedBytes + done, v128.load(from + done));
    usedBytes += to - from;
    store<u32>(into, usedBytes);
  }
}

/** Whether the field has the same text in every row. */
export function isUniform(field: usize): bool {
  const first = fromOf(0, field);
  const length = toOf(0, field) - first;
  for (let row: usize = 1; row < rowCount; row++) {
    const from = fromOf(row, field);
    if (toOf(row, field) - from !== length) return false;
    for (let done: usize = 0; done < length; done += 16) {
      const differing = i8x16.bitmask(i8x16.ne(v128.load(from + done), v128.load(first + done)));
      if (differing !== 0 && done + ctz(differing) < length) return false;
    }
  }
  return true;
}
