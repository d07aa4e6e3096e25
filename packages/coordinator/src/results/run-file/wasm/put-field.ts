// Each function writes one field at `at` and returns the position after it. It may overwrite the next 16 bytes.
import { dateOf } from "./calendar";
import {
  APOSTROPHE,
  AT_SIGN,
  CAPITAL_T,
  CAPITAL_Z,
  COLON,
  CR,
  charAt,
  DOT,
  EIGHT_ZEROS,
  EQUALS,
  HASH,
  LF,
  MINUS,
  PLUS,
  QUOTE,
  SPACE,
  TAB,
  ZERO,
} from "./chars";

/**
 * A number below 10⁸ as one digit per byte, the first digit in the lowest byte. It is split into groups of four digits,
 * then pairs, then single digits.
 */
function eightDigits(value: u32): u64 {
  const fours = u64(value / 10_000) | (u64(value % 10_000) << 32);
  const hundreds = ((fours * 5243) >> 19) & 0x0000_007f_0000_007f;
  const pairs = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
  return tens | ((pairs - tens * 10) << 8);
}

export function putNumber(at: usize, value: u64): usize {
  if (value < 10) {
    store<u8>(at, ZERO + u8(value));
    return at + 1;
  }
  if (value >= 100_000_000) {
    const end = putNumber(at, value / 100_000_000);
    store<u64>(end, eightDigits(u32(value % 100_000_000)) | EIGHT_ZEROS);
    return end + 8;
  }
  const digits = eightDigits(u32(value));
  const leadingZeros = ctz(digits) >> 3;
  store<u64>(at, (digits | EIGHT_ZEROS) >> (8 * leadingZeros));
  return at + 8 - usize(leadingZeros);
}

/** The last day written, in days from 1970, and its date's digits. */
let knownDay = i32.MIN_VALUE;
let dateDigits: u64 = 0;

/** As `2026-01-02T03:04:05.678901234Z`. `ns` counts from the start of `originDay`, and may be negative. */
export function putTime(at: usize, originDay: i32, ns: i64): usize {
  const dayNs: i64 = 86_400_000_000_000;
  const days = ns / dayNs - (ns % dayNs < 0 ? 1 : 0);
  if (originDay + i32(days) !== knownDay) {
    knownDay = originDay + i32(days);
    dateDigits = eightDigits(dateOf(knownDay)) | EIGHT_ZEROS;
  }
  const ofDayNs = u64(ns - days * dayNs);
  const seconds = u32(ofDayNs / 1_000_000_000);
  const fraction = u32(ofDayNs - u64(seconds) * 1_000_000_000);
  // The zeros between hours, minutes and seconds become the colons.
  const clock = eightDigits((seconds / 3600) * 1_000_000 + ((seconds / 60) % 60) * 1000 + (seconds % 60));
  store<u32>(at, u32(dateDigits));
  store<u8>(at, MINUS, 4);
  store<u16>(at, u16(dateDigits >> 32), 5);
  store<u8>(at, MINUS, 7);
  store<u16>(at, u16(dateDigits >> 48), 8);
  store<u8>(at, CAPITAL_T, 10);
  store<u64>(at, clock | EIGHT_ZEROS | (u64(COLON) << 16) | (u64(COLON) << 40), 11);
  store<u8>(at, DOT, 19);
  store<u8>(at, ZERO + u8(fraction / 100_000_000), 20);
  store<u64>(at, eightDigits(fraction % 100_000_000) | EIGHT_ZEROS, 21);
  store<u8>(at, CAPITAL_Z, 29);
  return at + 30;
}

/** Includes `#`, because some readers treat it as the start of a comment even in mid-line. */
function needsQuotes(char: u8): bool {
  return char === TAB || char === LF || char === CR || char === QUOTE || char === HASH;
}

/** A spreadsheet would run these as formulas, so they get an apostrophe, as does an apostrophe itself. */
function needsApostrophe(first: u8): bool {
  if (first > AT_SIGN) return false;
  const isSign = first === EQUALS || first === PLUS || first === MINUS || first === AT_SIGN;
  return isSign || first === TAB || first === CR || first === APOSTROPHE;
}

/** The output needs space for twice the text's length plus three bytes. */
export function putText(at: usize, from: usize, to: usize): usize {
  const length = to - from;
  if (length === 0) return at;
  if (needsApostrophe(charAt(from))) return putEscaped(at, from, to);
  for (let done: usize = 0; done < length; done += 16) {
    const text = v128.load(from + done);
    // Every character that needs quotes has a code at or below that of `#`.
    const suspects = i8x16.bitmask(i8x16.le_u(text, i8x16.splat(HASH)));
    if (suspects !== 0 && done + ctz(suspects) < length) return putEscaped(at, from, to);
    v128.store(at + done, text);
  }
  return at + length;
}

function putEscaped(at: usize, from: usize, to: usize): usize {
  let isQuoted = charAt(from) === SPACE;
  for (let next = from; next < to && !isQuoted; next++) isQuoted = needsQuotes(charAt(next));
  if (isQuoted) store<u8>(at++, QUOTE);
  if (needsApostrophe(charAt(from))) store<u8>(at++, APOSTROPHE);
  for (let next = from; next < to; next++) {
    if (charAt(next) === QUOTE) store<u8>(at++, QUOTE);
    store<u8>(at++, charAt(next));
  }
  if (isQuoted) store<u8>(at++, QUOTE);
  return at;
}
