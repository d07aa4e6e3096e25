import { Byte } from "./layout";

/** A row holds a key of 1 KiB and an error message. */
const MAX_ROW_BYTES = 2 ** 20;
/** A note may hold a whole plan. */
const MAX_COMMENT_BYTES = 16 * 2 ** 20;
const MAX_FIELDS = 256;

/** What is wrong with the current line. The reader adds the file and the line number. */
export class LineError extends Error {}

/** Splits delimited text into fields, in place. Quoting is as in RFC 4180, and a line may end in LF or CRLF. */
export class LineSplitter {
  bytes = Buffer.alloc(0);
  delimiter: number = Byte.tab;
  /** The current line's number, from 1. */
  line = 0;
  /** Its fields, unquoted, as ranges of `bytes`. A line that starts with `#` is one field. */
  count = 0;
  readonly from = new Int32Array(MAX_FIELDS + 1);
  readonly to = new Int32Array(MAX_FIELDS + 1);
  private readonly escaped: number[] = [];
  private words = new DataView(this.bytes.buffer);
  private nextLine = 1;
  private position = 0;
  private filled = 0;

  /** The bytes that follow the current line. */
  get rest(): Buffer {
    return this.bytes.subarray(this.position, this.filled);
  }

  skip(bytes: number): void {
    this.position += bytes;
  }

  push(chunk: Uint8Array): void {
    const { rest } = this;
    // One more for a line feed that stops every scan, so that the loops need no other bound.
    const needed = rest.length + chunk.length + 1;
    if (needed + 4 > this.bytes.length) {
      this.bytes = Buffer.alloc(2 * needed + 4);
      this.words = new DataView(this.bytes.buffer);
    }
    rest.copy(this.bytes);
    this.bytes.set(chunk, rest.length);
    this.position = 0;
    this.filled = needed - 1;
    this.bytes[this.filled] = Byte.lf;
  }

  /** Moves to the next line, if all of it has come. */
  next(): boolean {
    if (this.position >= this.filled) return false;
    this.line = this.nextLine;
    const comment = this.bytes[this.position] === Byte.hash;
    const end = comment ? this.scanComment() : this.scanFields();
    const limit = comment ? MAX_COMMENT_BYTES : MAX_ROW_BYTES;
    if (end - this.position > limit) throw new LineError(`it is longer than the limit of ${limit / 2 ** 20} MiB`);
    if (end >= this.filled) {
      this.nextLine = this.line;
      this.escaped.length = 0;
      return false;
    }
    while (this.escaped.length > 0) this.undoubleQuotes(this.escaped.pop()!);
    this.nextLine++;
    this.position = end + 1;
    return true;
  }

  text(field: number): string {
    return this.bytes.toString("utf8", this.from[field], this.to[field]);
  }

  private scanComment(): number {
    const end = this.bytes.indexOf(Byte.lf, this.position);
    this.count = 1;
    this.from[0] = this.position;
    this.to[0] = end;
    return end;
  }

  /** Gives the place of the line's end, which is `filled` if that has not come yet. */
  private scanFields(): number {
    const { bytes, from, to } = this;
    let at = this.position;
    for (let field = 0; field < MAX_FIELDS; field++) {
      let byte = bytes[at]!;
      if (byte === Byte.quote) {
        at = this.scanQuoted(field, at);
        byte = bytes[at]!;
      } else {
        const start = at;
        at = this.fieldEnd(at);
        byte = bytes[at]!;
        from[field] = start;
        to[field] = byte === Byte.lf && at > start && bytes[at - 1] === Byte.cr ? at - 1 : at;
      }
      if (byte === Byte.lf) {
        this.count = field + 1;
        return at;
      }
      at++;
    }
    throw new LineError(`it has more than ${MAX_FIELDS} fields`);
  }

  /** Finds the next delimiter or line feed, four bytes at a time. */
  private fieldEnd(start: number): number {
    const { words } = this;
    const delimiters = Math.imul(this.delimiter, 0x0101_0101);
    for (let at = start; ; at += 4) {
      const word = words.getInt32(at, true);
      const a = word ^ delimiters;
      const b = word ^ 0x0a0a_0a0a;
      // The lowest bit set here is the top bit of the first byte that is zero in either.
      const found = (((a - 0x0101_0101) & ~a) | ((b - 0x0101_0101) & ~b)) & 0x8080_8080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
  }

  private scanQuoted(field: number, opening: number): number {
    const { bytes, filled } = this;
    let at = opening + 1;
    for (; at < filled; at++) {
      if (bytes[at] === Byte.lf) this.nextLine++;
      if (bytes[at] !== Byte.quote) continue;
      if (bytes[at + 1] !== Byte.quote) break;
      if (this.escaped.at(-1) !== field) this.escaped.push(field);
      at++;
    }
    if (at >= filled) return filled;
    this.from[field] = opening + 1;
    this.to[field] = at++;
    if (bytes[at] === Byte.cr && bytes[at + 1] === Byte.lf) at++;
    if (bytes[at] !== this.delimiter && bytes[at] !== Byte.lf) throw new LineError("text follows a closing quote");
    return at;
  }

  private undoubleQuotes(field: number): void {
    const { bytes } = this;
    let kept = this.from[field]!;
    for (let at = kept; at < this.to[field]!; at++) {
      if (bytes[at] === Byte.quote) at++;
      bytes[kept++] = bytes[at]!;
    }
    this.to[field] = kept;
  }
}
