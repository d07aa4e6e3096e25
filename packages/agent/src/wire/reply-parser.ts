import { badReply } from "./failure";

const MAX_HEAD_BYTES = 65_536;
const MAX_LINE_BYTES = 8192;
const HEAD_END = Buffer.from("\r\n\r\n");
const STATUS_LINE = /^HTTP\/1\.[01] [1-9]\d\d[ \r]/;

export class ReplyHead {
  readonly status: number;
  private readonly lowerCase: string;

  /** `text` ends with the last header's CRLF. */
  constructor(private readonly text: string) {
    if (!STATUS_LINE.test(text) || text.includes("\n\n")) throw notHttp();
    this.status = (text.charCodeAt(9) - 48) * 100 + (text.charCodeAt(10) - 48) * 10 + text.charCodeAt(11) - 48;
    this.lowerCase = text.toLowerCase();
  }

  /** By lower-case name. Repeats are joined by commas. */
  header(name: string): string | undefined {
    return this.valueAfter(`\n${name}:`);
  }

  /** The Content-Length, or -1 without one. */
  get contentLength(): number {
    const value = this.valueAfter("\ncontent-length:");
    if (value === undefined) return -1;
    const match = /^(\d{1,15})(?:, ?\1)*$/.exec(value);
    if (!match) throw badReply("The reply's Content-Length is not one number.");
    return Number(match[1]);
  }

  get transferEncoding(): string | undefined {
    return this.valueAfter("\ntransfer-encoding:");
  }

  get keepsAlive(): boolean {
    const options = this.valueAfter("\nconnection:");
    const isHttp11 = this.text.charCodeAt(7) === 49;
    return options === undefined ? isHttp11 : isHttp11 ? !/\bclose\b/i.test(options) : /keep-alive/i.test(options);
  }

  private valueAfter(label: string): string | undefined {
    let values: string | undefined;
    for (let at = this.lowerCase.indexOf(label); at >= 0; at = this.lowerCase.indexOf(label, at + 1)) {
      const value = this.text.slice(at + label.length, this.text.indexOf("\n", at + 1)).trim();
      values = values === undefined ? value : `${values},${value}`;
    }
    return values;
  }
}

const notHttp = (): unknown => badReply("The reply is not HTTP/1.1.");

export interface ReplyListener {
  onHead(head: ReplyHead): void;
  /** The bytes are valid only during the call. */
  onBody(bytes: Buffer, from: number, to: number): void;
}

type State = "head" | "sized-body" | "body-to-close" | "chunk-size" | "chunk-data" | "chunk-end" | "trailer" | "done";

/** Parses one HTTP/1.1 reply at a time, from pieces cut anywhere. Throws a Failure at the first wrong byte. */
export class ReplyParser {
  /** Whether the connection can carry another request once the reply is whole. */
  reusable = false;
  private state: State = "done";
  private bodiless = false;
  private remainingBytes = 0;
  /** The start of a head or line that a piece ended in. */
  private partial = "";
  /** Interim heads and trailers count too, so that a server cannot send them for ever. */
  private headBytes = 0;

  constructor(private readonly listener: ReplyListener) {}

  /** Expects a reply; to a HEAD request if `bodiless`. */
  begin(bodiless: boolean): void {
    this.state = "head";
    this.bodiless = bodiless;
    this.partial = "";
    this.headBytes = 0;
  }

  /** Whether the end of the stream is the proper end of this reply. */
  get endsAtClose(): boolean {
    return this.state === "body-to-close";
  }

  /** Takes `bytes[0, length)` and says whether the reply is whole. */
  feed(bytes: Buffer, length: number): boolean {
    let at = 0;
    while (at < length && this.state !== "done") at = this.step(bytes, at, length);
    if (at < length) this.reusable = false;
    return this.state === "done";
  }

  private step(bytes: Buffer, at: number, length: number): number {
    switch (this.state) {
      case "head":
        return this.readHead(bytes, at, length);
      case "sized-body":
      case "chunk-data": {
        const to = Math.min(length, at + this.remainingBytes);
        this.remainingBytes -= to - at;
        if (this.remainingBytes === 0) this.state = this.state === "sized-body" ? "done" : "chunk-end";
        this.listener.onBody(bytes, at, to);
        return to;
      }
      case "body-to-close":
        this.listener.onBody(bytes, at, length);
        return length;
      default:
        return this.readLine(bytes, at, length);
    }
  }

  private readHead(bytes: Buffer, at: number, length: number): number {
    // Nearly always the whole head is in one piece. The buffer may hold stale bytes beyond `length`.
    const end = this.partial === "" ? bytes.indexOf(HEAD_END, at) : -1;
    if (end >= 0 && end + 4 <= length) {
      this.takeHead(bytes.toString("latin1", at, end + 2));
      return end + 4;
    }
    const heldBytes = this.partial.length;
    const text = this.partial + bytes.toString("latin1", at, Math.min(length, at + MAX_HEAD_BYTES + 4));
    const textEnd = text.indexOf("\r\n\r\n", Math.max(0, heldBytes - 3));
    if (textEnd >= 0) {
      this.partial = "";
      this.takeHead(text.slice(0, textEnd + 2));
      return at + textEnd + 4 - heldBytes;
    }
    if (!"HTTP/1.".startsWith(text.slice(0, 7)) || text.includes("\n\n", Math.max(0, heldBytes - 1))) throw notHttp();
    this.limitHead(text.length);
    this.partial = text;
    return length;
  }

  private limitHead(moreBytes: number): void {
    if (this.headBytes + moreBytes > MAX_HEAD_BYTES)
      throw badReply(`The reply's headers pass ${MAX_HEAD_BYTES} bytes.`);
  }

  private takeHead(text: string): void {
    this.limitHead(text.length);
    this.headBytes += text.length;
    const head = new ReplyHead(text);
    if (head.status < 200) return;
    this.reusable = head.keepsAlive;
    this.state = this.bodiless || head.status === 204 || head.status === 304 ? "done" : this.bodyState(head);
    if (this.state === "body-to-close") this.reusable = false;
    this.listener.onHead(head);
  }

  private bodyState(head: ReplyHead): State {
    const encoding = head.transferEncoding;
    if (encoding !== undefined) return /(^|[ ,])chunked$/i.test(encoding) ? "chunk-size" : "body-to-close";
    this.remainingBytes = head.contentLength;
    return this.remainingBytes < 0 ? "body-to-close" : this.remainingBytes === 0 ? "done" : "sized-body";
  }

  private readLine(bytes: Buffer, at: number, length: number): number {
    let end = at;
    while (end < length && bytes[end] !== 10) end++;
    const line = this.partial + bytes.toString("latin1", at, end);
    if (line.length > MAX_LINE_BYTES) throw badReply("A line of the reply's chunked body is too long.");
    this.partial = end < length ? "" : line;
    if (end < length) this.takeLine(line);
    return Math.min(length, end + 1);
  }

  private takeLine(line: string): void {
    if (this.state === "trailer") {
      this.limitHead(line.length + 1);
      this.headBytes += line.length + 1;
      if (line === "\r") this.state = "done";
    } else if (this.state === "chunk-end") {
      if (line !== "\r") throw badReply("A chunk of the reply is longer than it said.");
      this.state = "chunk-size";
    } else {
      const size = /^0*([\da-f]{1,12})[ \t]*(;.*)?\r$/i.exec(line)?.[1];
      if (size === undefined) throw badReply("A chunk of the reply has no size.");
      this.remainingBytes = Number.parseInt(size, 16);
      this.state = this.remainingBytes === 0 ? "trailer" : "chunk-data";
    }
  }
}
