import { Packr } from "msgpackr";

// With references disabled, a small message cannot expand to a huge or cyclic value.
const packr = new Packr({ useRecords: false, structuredClone: false });
/** A scratch buffer that fits a typical batch. Without it, msgpackr would allocate a new one every few batches. */
const arena = Buffer.allocUnsafeSlow(512 * 1024);

/** The result has its own buffer, which may be kept or transferred to another thread. */
export function pack(value: unknown): Uint8Array<ArrayBuffer> {
  packr.useBuffer(arena);
  return new Uint8Array(packr.pack(value));
}

export const unpack = (bytes: Uint8Array): unknown => packr.unpack(bytes);
