import { hash } from "node:crypto";
import type { Checksum, Digest } from "../../payload/checksums";
import type { Content } from "../../payload/content";
import type { Slab } from "../../payload/slab";
import type { PrefixedHmac } from "../signing/hmac";
import { ALGORITHM, EMPTY_SHA256, type Stamp } from "../signing/sigv4";

/** Extra space in a slab, besides a slice of content, for a request's head and the chunks' framing. */
export const HEAD_ROOM_BYTES = 4096;
export const FRAMING_ROOM_BYTES = 2048;

/** A request's body as it goes on the wire, made a slice at a time. */
export interface Body {
  /** The Content-Length. */
  readonly length: number;
  readonly done: boolean;
  /** Whether its bytes are hashed as they are made. */
  readonly isHashed: boolean;
  /** Writes about `sliceBytes` more at `at`, and returns where they end. */
  next(slab: Slab, at: number, sliceBytes: number): number;
}

export class PlainBody implements Body {
  readonly length: number;
  readonly isHashed = false;
  private offset = 0;

  constructor(private readonly content: Content) {
    this.length = content.size;
  }

  get done(): boolean {
    return this.offset === this.length;
  }

  next(slab: Slab, at: number, sliceBytes: number): number {
    const length = Math.min(sliceBytes, this.length - this.offset);
    this.content.read(this.offset, length, slab, at);
    this.offset += length;
    return at + length;
  }
}

const SIGNATURE_LABEL = ";chunk-signature=";
const TRAILER_LABEL = "x-amz-trailer-signature:";
const HEX_LENGTH = 64;

/** Signs each chunk together with the signature before it. */
export class SignatureChain {
  private readonly chunks: PrefixedHmac;

  constructor(
    private readonly stamp: Stamp,
    private previous: string,
  ) {
    this.chunks = stamp.hmac(`${ALGORITHM}-PAYLOAD`, 3 * HEX_LENGTH + 2);
  }

  chunk(bytes: Uint8Array): string {
    this.previous = this.chunks.hex(`${this.previous}\n${EMPTY_SHA256}\n${hash("sha256", bytes)}`);
    return this.previous;
  }

  trailer(line: string): string {
    return this.stamp
      .hmac(`${ALGORITHM}-TRAILER`, 2 * HEX_LENGTH + 1)
      .hex(`${this.previous}\n${hash("sha256", `${line}\n`)}`);
  }
}

/** S3's `aws-chunked` encoding: signed chunks, a trailing checksum, or both. */
export class ChunkedBody implements Body {
  readonly length: number;
  readonly isHashed = true;
  done = false;
  /** The content's checksum, once it is all sent. */
  checksumValue: string | undefined;
  private readonly digest: Digest | undefined;
  private offset = 0;

  constructor(
    private readonly content: Content,
    private readonly chunkBytes: number,
    private readonly chain: SignatureChain | undefined,
    private readonly checksum: Checksum | undefined,
  ) {
    this.digest = checksum?.start();
    const lastBytes = content.size % chunkBytes;
    const framed = (bytes: number): number => this.chunkHeadLength(bytes) + bytes + 2;
    const checksumLine = checksum ? `${checksum.header}:${checksum.start().digest("base64")}\r\n`.length : 0;
    const signatureLine = checksum && chain ? TRAILER_LABEL.length + HEX_LENGTH + 2 : 0;
    this.length =
      Math.floor(content.size / chunkBytes) * framed(chunkBytes) +
      (lastBytes > 0 ? framed(lastBytes) : 0) +
      framed(0) +
      checksumLine +
      signatureLine;
  }

  next(slab: Slab, from: number, sliceBytes: number): number {
    const until = Math.min(this.content.size, this.offset + sliceBytes);
    let at = from;
    while (this.offset < until) {
      at = this.writeChunk(slab, at, Math.min(this.chunkBytes, this.content.size - this.offset));
      at += slab.write("\r\n", at, "latin1");
    }
    if (this.offset < this.content.size) return at;
    this.done = true;
    at = this.writeChunk(slab, at, 0);
    return at + slab.write(`${this.trailer()}\r\n`, at, "latin1");
  }

  private chunkHeadLength(bytes: number): number {
    return bytes.toString(16).length + (this.chain ? SIGNATURE_LABEL.length + HEX_LENGTH : 0) + 2;
  }

  private writeChunk(slab: Slab, at: number, bytes: number): number {
    const dataAt = at + this.chunkHeadLength(bytes);
    this.content.read(this.offset, bytes, slab, dataAt);
    this.offset += bytes;
    const data = slab.subarray(dataAt, dataAt + bytes);
    this.digest?.update(data);
    slab.write(`${bytes.toString(16)}${this.chain ? SIGNATURE_LABEL + this.chain.chunk(data) : ""}\r\n`, at, "latin1");
    return dataAt + bytes;
  }

  private trailer(): string {
    if (!this.checksum || !this.digest) return "";
    this.checksumValue = this.digest.digest("base64");
    const line = `${this.checksum.header}:${this.checksumValue}`;
    return this.chain ? `${line}\r\n${TRAILER_LABEL}${this.chain.trailer(line)}\r\n` : `${line}\r\n`;
  }
}
