import { PIECE_BYTES, pieceOf } from "./content";
import { BLOCK_BYTES, type GeneratedContent } from "./generated";

/** Compares a body, as it arrives, with the content that was written. */
export class Verifier {
  /** The offset in the object of the first wrong byte. */
  wrongAt: number | undefined;

  constructor(
    private readonly expected: GeneratedContent,
    private offset: number,
  ) {}

  readonly take = (bytes: Buffer, from: number, to: number): void => {
    for (let at = from; at < to && this.wrongAt === undefined; ) {
      // Whole blocks are made in place, where part of one would have to be copied.
      const skip = this.offset % BLOCK_BYTES;
      const length = Math.min(PIECE_BYTES - skip, to - at);
      const blocks = pieceOf(this.expected, this.offset - skip, Math.ceil((skip + length) / BLOCK_BYTES) * BLOCK_BYTES);
      if (blocks.compare(bytes, at, at + length, skip, skip + length) !== 0) {
        this.wrongAt = this.offset + blocks.subarray(skip).findIndex((byte, index) => byte !== bytes[at + index]);
      }
      this.offset += length;
      at += length;
    }
  };
}
