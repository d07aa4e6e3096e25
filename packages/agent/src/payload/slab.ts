import { readFileSync } from "node:fs";
import { bundledFile } from "@weft/shared/bundle";

const PAGE_BYTES = 65_536;

interface Generator {
  memory: WebAssembly.Memory;
  block(to: number, first: number, second: number, k0: number, k1: number, k2: number, k3: number): void;
}

const compiled = new WebAssembly.Module(readFileSync(bundledFile("generator.wasm")));
export const { memory, block: generateBlock } = new WebAssembly.Instance(compiled).exports as unknown as Generator;

/** A buffer in the generator's memory. Content is made straight into it, and sent from it with no copy. */
export type Slab = Buffer & { readonly inGeneratorMemory: true };

let usedBytes = 0;

/** A slab lasts as long as its thread. */
export function allocateSlab(bytes: number): Slab {
  const offset = usedBytes;
  usedBytes += Math.ceil(bytes / 64) * 64;
  const missingBytes = usedBytes - memory.buffer.byteLength;
  if (missingBytes > 0) memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
  return Buffer.from(memory.buffer, offset, bytes) as Slab;
}
