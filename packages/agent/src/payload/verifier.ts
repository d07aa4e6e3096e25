import { type Content, PIECE_BYTES, pieceOf } from "./content";

/** Compares a body, as it arrives, with the content that was written. */
export class Verifier {
  /** The offset in the object of the first wrong byte. */
  wrongAt: number | undefined;

  constructor(
    private readonly expected: Content,
    private offset: number,
  ) {}

  readonly take = (bytes: Buffer, from: number, to: number): void => {
    for (let at = from; at < to && this.wrongAt === undefined; at += PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, to - at);
      const piece = pieceOf(this.expected, this.offset, length);
      if (piece.compare(bytes, at, at + length) !== 0) {
        this.wrongAt = this.offset + piece.findIndex((byte, index) => byte !== bytes[at + index]);
      }
      this.offset += length;
    }
  };
}
