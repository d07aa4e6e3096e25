import { createReadStream } from "node:fs";
import { openDecompressor } from "@weft/agent/payload/zstd";
import { UsageError } from "@weft/shared/errors";
import { reasonOf } from "./file-error";
import { FrameScanner, type Piece, startsWithZstd } from "./frame-scanner";

/** A frame is held back until it is whole, unless it is larger than any that weft writes. */
const MAX_HELD_BYTES = 32 * 2 ** 20;
/** A short frame decompresses faster in one call. A piece yields 128 KiB at most, so this bounds what one call gives. */
const MAX_JOINED_PIECES = 32;

/** Reads the first bytes of a stream, and gives the stream back whole. */
async function peek(
  chunks: AsyncGenerator<Uint8Array>,
  bytes: number,
): Promise<{ head: Buffer; chunks: AsyncGenerator<Uint8Array> }> {
  let head = Buffer.alloc(0);
  while (head.length < bytes) {
    const { done, value } = await chunks.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      yield head;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  return { head, chunks: whole() };
}

/** The content of a file or of stdin (`-`), compressed or not. */
export class Source {
  /** As messages name it. */
  readonly name: string;
  /** Set once the content has run out, if its compressed form was cut or damaged. */
  cut = false;
  /** Each is valid until the next is asked for. */
  chunks: AsyncGenerator<Uint8Array> = this.content();

  constructor(readonly path: string) {
    this.name = path === "-" ? "standard input" : path;
  }

  /** Tells warp's aggregated document from rows, and consumes nothing. */
  async isJson(): Promise<boolean> {
    const { head, chunks } = await peek(this.chunks, 64);
    this.chunks = chunks;
    return head.toString("utf8", 0, 64).trimStart().startsWith("{");
  }

  /** For a source that is not read to its end. */
  async close(): Promise<void> {
    // A generator that has not started would skip its clean-up.
    await this.chunks.next();
    await this.chunks.return(undefined);
  }

  private async *stored(): AsyncGenerator<Uint8Array> {
    try {
      yield* this.path === "-" ? process.stdin : createReadStream(this.path, { highWaterMark: 256 * 1024 });
    } catch (error) {
      throw new UsageError(`Cannot read ${this.name}: ${reasonOf(error)}.`);
    }
  }

  private async *content(): AsyncGenerator<Uint8Array> {
    const { head, chunks } = await peek(this.stored(), 4);
    yield* startsWithZstd(head) ? this.decompressed(chunks) : chunks;
  }

  private async *decompressed(chunks: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
    const decompressor = await openDecompressor();
    let yielded = false;
    try {
      for await (const { bytes, isWholeFrame } of this.pieces(chunks)) {
        const output = decompressor.push(bytes, isWholeFrame);
        if (output === "too-large" || (output === "corrupt" && !yielded)) throw this.undecodable();
        if (output === "corrupt") {
          this.cut = true;
          return;
        }
        for (const text of output) {
          yielded ||= text.length > 0;
          yield text;
        }
      }
    } finally {
      decompressor.close();
    }
  }

  /**
   * Half a frame of weft's is dropped, so that rows and their receipt come together. warp's files, and recompressed
   * ones, are a single frame, so the first gives all that it can.
   */
  private async *pieces(
    chunks: AsyncGenerator<Uint8Array>,
  ): AsyncGenerator<{ bytes: Uint8Array; isWholeFrame?: boolean }> {
    const scanner = new FrameScanner();
    const held: Piece[] = [];
    let roomBytes = 0;
    for await (const chunk of chunks) {
      for (const piece of scanner.split(chunk)) {
        held.push(piece);
        // Each piece is charged for its own upkeep too, or a file of empty blocks could fill the memory.
        roomBytes -= piece.bytes.length + 256;
        if (piece.endsFrame && roomBytes >= 0 && held.length <= MAX_JOINED_PIECES) {
          yield { bytes: Buffer.concat(held.splice(0).map(({ bytes }) => bytes)), isWholeFrame: true };
        }
        if (piece.endsFrame || roomBytes < 0) yield* held.splice(0);
        if (piece.endsFrame) roomBytes = MAX_HELD_BYTES;
      }
      if (scanner.lost) break;
    }
    this.cut = !scanner.endsWhole;
  }

  private undecodable(): UsageError {
    const file = this.path === "-" ? "FILE" : this.path;
    return new UsageError(
      `Cannot decompress ${this.name}: it is damaged, or needs a window above 8 MiB (zstd --long or --ultra). ` +
        `Try: zstd -dc ${file} | weft analyze -`,
    );
  }
}
