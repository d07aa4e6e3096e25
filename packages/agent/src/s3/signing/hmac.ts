import { hash } from "node:crypto";

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;

const padded = (key: Buffer, pad: number, moreBytes: number): Buffer => {
  const buffer = Buffer.alloc(BLOCK_BYTES + moreBytes);
  for (let at = 0; at < BLOCK_BYTES; at++) buffer[at] = (key[at] ?? 0) ^ pad;
  return buffer;
};

/**
 * HMAC-SHA256 (RFC 2104) of messages that share a prefix and a length. Two one-shot hashes over kept buffers cost a
 * fraction of a `createHmac` object per request.
 */
export class PrefixedHmac {
  private readonly inner: Buffer;
  private readonly outer: Buffer;
  private readonly suffixAt: number;

  /** `key` has at most 64 bytes; all text is ASCII. */
  constructor(key: Buffer, prefix: string, suffixLength: number) {
    this.inner = padded(key, 0x36, prefix.length + suffixLength);
    this.outer = padded(key, 0x5c, DIGEST_BYTES);
    this.suffixAt = BLOCK_BYTES + this.inner.write(prefix, BLOCK_BYTES, "latin1");
  }

  hex(suffix: string): string {
    this.inner.write(suffix, this.suffixAt, "latin1");
    this.outer.write(hash("sha256", this.inner, "binary"), BLOCK_BYTES, "latin1");
    return hash("sha256", this.outer, "hex");
  }
}
