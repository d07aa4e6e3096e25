import { allocateSlab, prefixViewer, type Slab } from "./slab";

/** Bytes that can be read from any offset, any number of times, and need not be kept in memory. */
export interface Content {
  readonly size: number;
  read(offset: number, length: number, into: Slab, at: number): void;
}

export const bufferContent = (buffer: Uint8Array): Content => ({
  size: buffer.length,
  read: (offset, length, into, at) => into.set(buffer.subarray(offset, offset + length), at),
});

export const textContent = (text: string): Content => bufferContent(Buffer.from(text));

export const sliceOf = (content: Content, from: number, size: number): Content => ({
  size,
  read: (offset, length, into, at) => content.read(from + offset, length, into, at),
});

export function joined(parts: Content[]): Content {
  const starts: number[] = [];
  let size = 0;
  for (const part of parts) {
    starts.push(size);
    size += part.size;
  }
  // Reads mostly go forward, so the search resumes where the last one ended.
  let index = 0;
  return {
    size,
    read(offset, length, into, at) {
      if (offset < starts[index]!) index = 0;
      for (let done = 0; done < length; ) {
        while (offset + done >= starts[index]! + parts[index]!.size) index++;
        const within = offset + done - starts[index]!;
        const step = Math.min(length - done, parts[index]!.size - within);
        parts[index]!.read(within, step, into, at + done);
        done += step;
      }
    },
  };
}

/** Small enough to stay in the processor's cache, and to hash without holding up other requests. */
export const PIECE_BYTES = 65_536;
const scratch = allocateSlab(PIECE_BYTES);
const prefixOf = prefixViewer();

/** Up to PIECE_BYTES of content, valid until the next call. */
export function pieceOf(content: Content, offset: number, length: number): Buffer {
  content.read(offset, length, scratch, 0);
  return prefixOf(scratch, length);
}

/** All the content in pieces that the caller may keep. */
export function* piecesOf(content: Content): Generator<Buffer> {
  for (let offset = 0; offset < content.size; offset += PIECE_BYTES) {
    yield Buffer.from(pieceOf(content, offset, Math.min(PIECE_BYTES, content.size - offset)));
  }
}
