import { badReply, type Failure } from "./failure";

/** An enum, because the bundler inlines its values and turns constants into variables. */
enum Byte {
  lineFeed = 10,
  carriageReturn = 13,
  space = 32,
  zero = 48,
  colon = 58,
}
const VERSION = Buffer.from("HTTP/1.");
const CONTENT_LENGTH = Buffer.from("content-length:");
const TRANSFER_ENCODING = Buffer.from("transfer-encoding:");
const CONNECTION = Buffer.from("connection:");

export const notHttp = (): Failure => badReply("The reply is not HTTP/1.1.");

function isNamed(bytes: Buffer, at: number, label: Buffer): boolean {
  if (bytes[at + label.length - 1] !== Byte.colon) return false;
  for (let index = 0; index < label.length - 1; index++) {
    // The second test keeps a CR from passing for a hyphen.
    if ((bytes[at + index]! | 0x20) !== label[index] || bytes[at + index]! < Byte.space) return false;
  }
  return true;
}

/** The number in `bytes[from, to)`, or NaN. */
function numberAt(bytes: Buffer, from: number, to: number): number {
  let value = to > from && to - from <= 15 ? 0 : Number.NaN;
  for (let at = from; at < to; at++) {
    const digit = bytes[at]! - Byte.zero;
    value = digit >= 0 && digit <= 9 ? value * 10 + digit : Number.NaN;
  }
  return value;
}

/** A reply's status line and headers. One pass over the bytes settles what most replies need; the rest is on demand. */
export class ReplyHead {
  status = 0;
  private text = "";
  /** -1 without a Content-Length, and NaN unless there is just one, written plainly. */
  private plainLength = -1;
  private hasEncoding = false;
  private hasConnection = false;

  /** The head that starts at `from`, or undefined if it does not end before `to`. */
  static read(bytes: Buffer, from: number, to: number): ReplyHead | undefined {
    const head = new ReplyHead();
    for (let at = from, line = from; at < to; at++) {
      while (at < to && bytes[at] !== Byte.lineFeed) at++;
      if (at === to) break;
      if (at === line || bytes[at - 1] !== Byte.carriageReturn) throw notHttp();
      if (line === from) {
        head.readStatus(bytes, from);
      } else if (at - line > 1) {
        head.readHeader(bytes, line, at - 1);
      } else {
        head.text = bytes.toString("latin1", from, at + 1);
        return head;
      }
      line = at + 1;
    }
    return undefined;
  }

  get byteLength(): number {
    return this.text.length;
  }

  /** By lower-case name. Repeats are joined by commas. */
  header(name: string): string | undefined {
    const lowerCase = this.text.toLowerCase();
    const label = `\n${name}:`;
    let values: string | undefined;
    for (let at = lowerCase.indexOf(label); at >= 0; at = lowerCase.indexOf(label, at + 1)) {
      const value = this.text.slice(at + label.length, this.text.indexOf("\n", at + 1)).trim();
      values = values === undefined ? value : `${values},${value}`;
    }
    return values;
  }

  /** The Content-Length, or -1 without one. */
  get contentLength(): number {
    if (!Number.isNaN(this.plainLength)) return this.plainLength;
    const match = /^(\d{1,15})(?:, ?\1)*$/.exec(this.header("content-length") ?? "");
    if (!match) throw badReply("The reply's Content-Length is not one number.");
    return Number(match[1]);
  }

  get transferEncoding(): string | undefined {
    return this.hasEncoding ? this.header("transfer-encoding") : undefined;
  }

  get keepsAlive(): boolean {
    const isHttp11 = this.text[VERSION.length] === "1";
    if (!this.hasConnection) return isHttp11;
    const options = this.header("connection") ?? "";
    return isHttp11 ? !/\bclose\b/i.test(options) : /keep-alive/i.test(options);
  }

  /** `HTTP/1.1 200`, then a space or the line's end. */
  private readStatus(bytes: Buffer, at: number): void {
    for (let index = 0; index < VERSION.length; index++) if (bytes[at + index] !== VERSION[index]) throw notHttp();
    this.status = numberAt(bytes, at + 9, at + 12);
    const isSpaced =
      bytes[at + 8] === Byte.space && (bytes[at + 12] === Byte.space || bytes[at + 12] === Byte.carriageReturn);
    if (!(isSpaced && numberAt(bytes, at + 7, at + 8) <= 1 && this.status >= 100)) throw notHttp();
  }

  private readHeader(bytes: Buffer, from: number, to: number): void {
    if (isNamed(bytes, from, CONTENT_LENGTH)) {
      const valueAt = from + CONTENT_LENGTH.length;
      this.plainLength =
        this.plainLength === -1 && bytes[valueAt] === Byte.space ? numberAt(bytes, valueAt + 1, to) : Number.NaN;
    }
    this.hasEncoding ||= isNamed(bytes, from, TRANSFER_ENCODING);
    this.hasConnection ||= isNamed(bytes, from, CONNECTION);
  }
}
