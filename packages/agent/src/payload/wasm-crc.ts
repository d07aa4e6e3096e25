import { createCRC32, createCRC64 } from "hash-wasm";
import type { Digest } from "./checksums";

/** The CRCs that Node lacks. One hasher serves all uploads of a thread: each keeps only its own state. */
export async function crcStarter(algorithm: "CRC32C" | "CRC64NVME"): Promise<() => Digest> {
  const hasher = await (algorithm === "CRC32C" ? createCRC32(0x82f63b78) : createCRC64("9a6c9329ac4bc9b5"));
  return () => {
    let state = hasher.init().save();
    return {
      update: (bytes) => (state = hasher.load(state).update(bytes).save()),
      digest: (encoding) => Buffer.from(hasher.load(state).digest("binary")).toString(encoding),
    };
  };
}
