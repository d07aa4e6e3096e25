import { Packr } from "msgpackr";

// Without references, a small message cannot stand for a huge or cyclic value.
const packr = new Packr({ useRecords: false, structuredClone: false });
/** Room for a usual batch. msgpackr would otherwise move on to fresh memory with every few. */
const arena = Buffer.allocUnsafeSlow(512 * 1024);

/** The bytes have a buffer of their own, which may be kept or moved to another thread. */
export function pack(value: unknown): Uint8Array<ArrayBuffer> {
  packr.useBuffer(arena);
  return new Uint8Array(packr.pack(value));
}

export const unpack = (bytes: Uint8Array): unknown => packr.unpack(bytes);
