// Reads RFC 3339 times to the nanosecond.
import { dateOf, dayOf } from "./calendar";
import { CAPITAL_T, CAPITAL_Z, COLON, charAt, DOT, EIGHT_ZEROS, MINUS, PLUS, SMALL, SPACE, ZERO } from "./chars";

/** `2026-01-02T03:04:05` */
const SECOND_BYTES: usize = 19;
const NOT_DIGITS = 100_000;

/** The last time read: seconds from 1970, and nanoseconds. */
export let second: f64 = 0;
export let ns: i32 = 0;

/**
 * A cache of the last minute read, such as `2026-01-02T03:04`, which nearly every time shares with the one before. It
 * starts as `1970-01-01T00:00`.
 */
let minuteText = i64x2(0x2d31_302d_3037_3931, 0x3030_3a30_3054_3130);
let minuteSecond: f64 = 0;

/** Returns false if the text is not a valid time. */
export function parseTime(from: usize, to: usize): bool {
  if (to - from <= SECOND_BYTES || charAt(from + 16) !== COLON) return false;
  const seconds = twoDigits(from + 17);
  if (seconds > 59 || (v128.any_true(v128.xor(v128.load(from), minuteText)) && !learnMinute(from))) return false;
  second = minuteSecond + seconds;
  const zoneAt = readFraction(from + SECOND_BYTES, to);
  return (zoneAt + 1 === to && (charAt(zoneAt) | SMALL) === (CAPITAL_Z | SMALL)) || readOffset(zoneAt, to);
}

/** The value of two digits, or NOT_DIGITS, which is beyond every field's range. */
function twoDigits(at: usize): i32 {
  const tens = u32(charAt(at)) - ZERO;
  const ones = u32(charAt(at + 1)) - ZERO;
  return tens > 9 || ones > 9 ? NOT_DIGITS : tens * 10 + ones;
}

function learnMinute(at: usize): bool {
  const year = twoDigits(at) * 100 + twoDigits(at + 2);
  const month = twoDigits(at + 5);
  const day = twoDigits(at + 8);
  const hour = twoDigits(at + 11);
  const minute = twoDigits(at + 14);
  const parted = (charAt(at + 10) | SMALL) === (CAPITAL_T | SMALL) || charAt(at + 10) === SPACE;
  if (!parted || charAt(at + 4) !== MINUS || charAt(at + 7) !== MINUS || charAt(at + 13) !== COLON) return false;
  if (year > 9999 || month > 12 || day > 31 || hour > 23 || minute > 59) return false;
  const days = dayOf(year, month, day);
  // An invalid date such as 30 February converts back to a different date.
  if (dateOf(days) !== year * 10_000 + month * 100 + day) return false;
  minuteSecond = f64(days) * 86_400 + hour * 3600 + minute * 60;
  minuteText = v128.load(at);
  return true;
}

/** Returns the position after the fraction. */
function readFraction(from: usize, to: usize): usize {
  ns = 0;
  if (charAt(from) !== DOT) return from;
  let at = from + 1;
  let scale = 100_000_000;
  const digits = load<u64>(at) ^ EIGHT_ZEROS;
  if (to - at >= 8 && ((digits | (digits + 0x0606_0606_0606_0606)) & 0xf0f0_f0f0_f0f0_f0f0) === 0) {
    // Eight digits at once: neighbours join into pairs, the pairs into fours, and those into one number.
    const pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    const fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    ns = i32(fours * 10_000 + (fours >> 32)) * 10;
    at += 8;
    scale = 1;
  }
  for (; at < to && scale > 0 && u32(charAt(at)) - ZERO <= 9; at++, scale /= 10) ns += (i32(charAt(at)) - ZERO) * scale;
  return at;
}

/** `+05`, `+0530` or `+05:30`. */
function readOffset(from: usize, to: usize): bool {
  const sign = charAt(from);
  if (to - from < 3 || (sign !== PLUS && sign !== MINUS)) return false;
  const minutesAt = from + (to - from > 3 && charAt(from + 3) === COLON ? 4 : 3);
  const hours = twoDigits(from + 1);
  const minutes = minutesAt === to ? 0 : minutesAt + 2 === to ? twoDigits(minutesAt) : NOT_DIGITS;
  second -= (sign === MINUS ? -60 : 60) * (hours * 60 + minutes);
  return hours <= 23 && minutes <= 59;
}
