import { Byte } from "./layout";

const DOT = 0x2e;
const UTC = 0x5a;
/** `2026-01-02T03:04:05` */
const SECOND_BYTES = 19;
const SECOND = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)$/;
const ZONE = /^(?:[Zz]|([+-])([01]\d|2[0-3]):?([0-5]\d)?)$/;
const SCALES = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1];

/** Reads RFC 3339 times to the nanosecond. It remembers the last minute and zone, which nearly every time shares. */
export class TimeParser {
  /** The result: seconds from 1970, and nanoseconds. */
  second = 0;
  ns = 0;
  /** `2026-01-02T03:04` as four words. */
  private readonly minuteText = new Int32Array(4);
  private minuteSecond = Number.NaN;
  private zoneText = Buffer.from("Z");
  private zoneSeconds = 0;
  private bytes?: Buffer;
  private view!: DataView;

  /** False if the text is no time. */
  parse(bytes: Buffer, from: number, to: number): boolean {
    if (to - from <= SECOND_BYTES) return false;
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    const tens = bytes[from + 17]! - Byte.zero;
    const ones = bytes[from + 18]! - Byte.zero;
    if (bytes[from + 16] !== 0x3a || tens >>> 0 > 5 || ones >>> 0 > 9) return false;
    if (!this.isKnownMinute(from) && !this.learnMinute(bytes, from)) return false;

    let at = from + SECOND_BYTES;
    let fraction = 0;
    let digits = 0;
    if (bytes[at] === DOT) {
      for (at++; at < to && digits < 9; at++, digits++) {
        const digit = bytes[at]! - Byte.zero;
        if (digit >>> 0 > 9) break;
        fraction = fraction * 10 + digit;
      }
    }
    this.ns = fraction * SCALES[digits]!;
    this.second = this.minuteSecond + tens * 10 + ones;
    if (at + 1 === to && bytes[at] === UTC) return true;
    if (!sameBytes(this.zoneText, bytes, at, to) && !this.learnZone(bytes.toString("latin1", at, to))) return false;
    this.second -= this.zoneSeconds;
    return true;
  }

  private isKnownMinute(from: number): boolean {
    for (let word = 0; word < 4; word++) {
      if (this.view.getInt32(from + 4 * word, true) !== this.minuteText[word]) return false;
    }
    return !Number.isNaN(this.minuteSecond);
  }

  private learnMinute(bytes: Buffer, from: number): boolean {
    const [, date, time] = SECOND.exec(bytes.toString("latin1", from, from + SECOND_BYTES)) ?? [];
    const minute = new Date(`${date}T${time?.slice(0, 5)}:00Z`);
    // Date rolls 30 February over into March.
    if (!date || !minute.toJSON()?.startsWith(date)) return false;
    this.minuteSecond = minute.getTime() / 1000;
    for (let word = 0; word < 4; word++) this.minuteText[word] = this.view.getInt32(from + 4 * word, true);
    return true;
  }

  private learnZone(text: string): boolean {
    const match = ZONE.exec(text);
    if (!match) return false;
    const [, sign, hours = 0, minutes = 0] = match;
    this.zoneSeconds = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
    this.zoneText = Buffer.from(text, "latin1");
    return true;
  }
}

function sameBytes(known: Uint8Array, bytes: Uint8Array, from: number, to: number): boolean {
  if (known.length !== to - from) return false;
  for (let at = known.length - 1; at >= 0; at--) if (known[at] !== bytes[from + at]) return false;
  return true;
}
