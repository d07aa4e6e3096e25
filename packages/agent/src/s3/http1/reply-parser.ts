import { badReply } from "./failure";
import { notHttp, ReplyHead } from "./reply-head";

const MAX_HEAD_BYTES = 65_536;
const MAX_LINE_BYTES = 8192;
const HEAD_SLACK_BYTES = 32;
const VERSION = "HTTP/1.";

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
  /** The incomplete head or line at the end of the previous piece. */
  private partial = "";
  /** Interim heads and trailers count too, so that a server cannot send them for ever. */
  private headBytes = 0;
  /** How many bytes to decode first: enough for the head, and little of the body. */
  private usualHeadBytes = 1024;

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

  /** Parses `bytes[0, length)` and returns whether the reply is complete. */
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
    const heldBytes = this.partial.length;
    const to = Math.min(length, at + Math.max(this.usualHeadBytes, heldBytes));
    const piece = bytes.toString("latin1", at, to);
    const text = this.partial + piece;
    const head = heldBytes === 0 || piece.includes("\n") ? ReplyHead.read(text) : undefined;
    this.partial = head ? "" : text;
    if (!head) {
      if (heldBytes < VERSION.length && !VERSION.startsWith(text.slice(0, VERSION.length))) throw notHttp();
      this.limitHead(text.length);
      return to;
    }
    this.usualHeadBytes = head.byteLength + HEAD_SLACK_BYTES;
    this.takeHead(head);
    return at + head.byteLength - heldBytes;
  }

  private limitHead(moreBytes: number): void {
    if (this.headBytes + moreBytes > MAX_HEAD_BYTES)
      throw badReply(`The reply's headers pass ${MAX_HEAD_BYTES} bytes.`);
  }

  private takeHead(head: ReplyHead): void {
    this.limitHead(head.byteLength);
    this.headBytes += head.byteLength;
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
