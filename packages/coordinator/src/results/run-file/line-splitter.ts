import { Byte } from "./layout";
import { MAX_COMMENT_BYTES, MAX_ROW_BYTES, readerMemory, TEXT_AT } from "./reader-memory";
import { TABLE_FIELDS } from "./wasm-contract";

const MAX_FIELDS = 256;

/** What is wrong with the current line. The reader adds the file and the line number. */
export class LineError extends Error {}

/** Splits delimited text into fields, in place. Quoting is as in RFC 4180, and a line may end in LF or CRLF. */
export class LineSplitter {
  readonly memory = readerMemory();
  readonly bytes = this.memory.bytes;
  readonly from = this.memory.from;
  readonly to = this.memory.to;
  delimiter: number = Byte.tab;
  /** The number of the first current line, from 1. */
  line = 0;
  /** How many lines are current, and the fields of each. A line that starts with `#` is one field. */
  rows = 0;
  count = 0;
  private readonly escaped: number[] = [];
  private nextLine = 1;
  private position = TEXT_AT;
  private filled = TEXT_AT;
  /** An incomplete line, saved here while other readers use the shared memory. */
  private unfinished: Uint8Array = new Uint8Array();

  /** The bytes that follow the current line. */
  get rest(): Buffer {
    return this.bytes.subarray(this.position, this.filled);
  }

  /** Whether no line is half read. Valid between calls of `withMemory`. */
  get endsInWholeLine(): boolean {
    return this.unfinished.length === 0;
  }

  skip(bytes: number): void {
    this.position += bytes;
  }

  /** Lines can be pushed and read only during `work`. */
  withMemory<Result>(work: () => Result): Result {
    this.bytes.set(this.unfinished, TEXT_AT);
    this.position = TEXT_AT;
    this.filled = TEXT_AT + this.unfinished.length;
    try {
      return work();
    } finally {
      this.unfinished = Buffer.from(this.rest);
    }
  }

  /** Adds at most TEXT_PIECE_BYTES. Call it only after every complete line has been read. */
  push(chunk: Uint8Array): void {
    if (this.position > TEXT_AT) this.bytes.copyWithin(TEXT_AT, this.position, this.filled);
    const chunkAt = TEXT_AT + this.filled - this.position;
    this.position = TEXT_AT;
    this.filled = chunkAt + chunk.length;
    this.bytes.set(chunk, chunkAt);
    // A sentinel line feed stops every scan, so that the loops need no bounds check.
    this.bytes[this.filled] = Byte.lf;
  }

  /** Moves to the next lines, at most `mostRows`, if they are complete rows of `fields` fields with nothing quoted. */
  nextPlainRows(fields: number, mostRows: number): boolean {
    const most = Math.min(mostRows, Math.floor(TABLE_FIELDS / fields));
    const end = Math.min(this.filled, this.position + MAX_ROW_BYTES);
    const { reader } = this.memory;
    this.rows = reader.split(this.position, end, this.delimiter, fields, most);
    this.count = fields;
    this.line = this.nextLine;
    this.nextLine += this.rows;
    this.position = reader.nextLineAt.value;
    return this.rows > 0;
  }

  /** Goes back to before the current plain rows. */
  unread(): void {
    this.nextLine = this.line;
    this.position = this.from[0]!;
  }

  /** Moves to the next line, if it is complete. */
  next(): boolean {
    if (this.position >= this.filled) return false;
    this.line = this.nextLine;
    this.rows = 1;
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

  /** Returns the position of the line's end, or `filled` if the line is incomplete. */
  private scanFields(): number {
    const { bytes, from, to, delimiter } = this;
    let at = this.position;
    for (let field = 0; field < MAX_FIELDS; field++) {
      let byte = bytes[at]!;
      if (byte === Byte.quote) {
        at = this.scanQuoted(field, at);
        byte = bytes[at]!;
      } else {
        const start = at;
        while (byte !== delimiter && byte !== Byte.lf) byte = bytes[++at]!;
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
