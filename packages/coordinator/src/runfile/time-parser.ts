import { Byte } from "./layout";

/** `2026-01-02T03:04:05` */
const SECOND_BYTES = 19;
const SECOND = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)$/;
const ZONE = /^(?:[Zz]|([+-])([01]\d|2[0-3]):?([0-5]\d)?)$/;
const SCALES = Int32Array.of(1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1);

const textOf = ({ buffer, byteOffset }: DataView, from: number, to: number): string =>
  Buffer.from(buffer, byteOffset + from, to - from).toString("latin1");

/** The number that a little-endian word of four digits spells, or -1. */
function fourDigits(word: number): number {
  const digits = word ^ 0x3030_3030;
  if (((digits | (digits + 0x0606_0606)) & 0xf0f0_f0f0) !== 0) return -1;
  const pairs = (Math.imul(digits, 10) + (digits >>> 8)) | 0;
  return (pairs & 0xff) * 100 + ((pairs >>> 16) & 0xff);
}

/** Reads RFC 3339 times to the nanosecond. It remembers the last minute and zone, which nearly every time shares. */
export class TimeParser {
  /** The result: seconds from 1970, and nanoseconds. */
  second = 0;
  ns = 0;
  /** `2026-01-02T03:04` as four words. */
  private readonly minuteText = new Int32Array(4);
  private minuteSecond = Number.NaN;
  private zoneText = "Z";
  private zoneSeconds = 0;

  /** False if the text is no time. */
  parse(view: DataView, from: number, to: number): boolean {
    if (to - from <= SECOND_BYTES) return false;
    const tens = view.getUint8(from + 17) - Byte.zero;
    const ones = view.getUint8(from + 18) - Byte.zero;
    if (view.getUint8(from + 16) !== Byte.colon || tens >>> 0 > 5 || ones >>> 0 > 9) return false;
    if (!this.isKnownMinute(view, from) && !this.learnMinute(view, from)) return false;
    this.second = this.minuteSecond + tens * 10 + ones;
    const zoneAt = this.readFraction(view, from + SECOND_BYTES, to);
    return (zoneAt + 1 === to && view.getUint8(zoneAt) === Byte.utc) || this.readZone(view, zoneAt, to);
  }

  /** Gives the place after it. */
  private readFraction(view: DataView, from: number, to: number): number {
    this.ns = 0;
    if (view.getUint8(from) !== Byte.dot) return from;
    let at = from + 1;
    let fraction = 0;
    // Nine times in ten there are nine digits.
    if (to - at > 8) {
      const high = fourDigits(view.getInt32(at, true));
      const low = fourDigits(view.getInt32(at + 4, true));
      if ((high | low) >= 0) {
        fraction = high * 10_000 + low;
        at += 8;
      }
    }
    for (; at < to && at - from < 10; at++) {
      const digit = view.getUint8(at) - Byte.zero;
      if (digit >>> 0 > 9) break;
      fraction = fraction * 10 + digit;
    }
    this.ns = fraction * SCALES[at - from - 1]!;
    return at;
  }

  private isKnownMinute(view: DataView, from: number): boolean {
    const text = this.minuteText;
    return (
      view.getInt32(from + 12, true) === text[3] &&
      view.getInt32(from + 8, true) === text[2] &&
      view.getInt32(from + 4, true) === text[1] &&
      view.getInt32(from, true) === text[0] &&
      !Number.isNaN(this.minuteSecond)
    );
  }

  private learnMinute(view: DataView, from: number): boolean {
    const [, date, time] = SECOND.exec(textOf(view, from, from + SECOND_BYTES)) ?? [];
    const minute = new Date(`${date}T${time?.slice(0, 5)}:00Z`);
    // Date rolls 30 February over into March.
    if (!date || !minute.toJSON()?.startsWith(date)) return false;
    this.minuteSecond = minute.getTime() / 1000;
    for (let word = 0; word < 4; word++) this.minuteText[word] = view.getInt32(from + 4 * word, true);
    return true;
  }

  private readZone(view: DataView, from: number, to: number): boolean {
    let isKnown = to - from === this.zoneText.length;
    for (let at = from; isKnown && at < to; at++) isKnown = view.getUint8(at) === this.zoneText.charCodeAt(at - from);
    if (!isKnown && !this.learnZone(textOf(view, from, to))) return false;
    this.second -= this.zoneSeconds;
    return true;
  }

  private learnZone(text: string): boolean {
    const match = ZONE.exec(text);
    if (!match) return false;
    const [, sign, hours = 0, minutes = 0] = match;
    this.zoneSeconds = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
    this.zoneText = text;
    return true;
  }
}
