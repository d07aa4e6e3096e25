import { instantiate, reserve } from "@weft/shared/base/wasm";

/** The exports of wasm/generator.wasm.ts. Its memory is shared only so that growing it leaves existing views valid. */
interface Generator {
  memory: WebAssembly.Memory;
  block(to: number, first: number, second: number, k0: number, k1: number, k2: number, k3: number): void;
}

const { memory, block } = instantiate<Generator>("generator");
export const generateBlock = block;

/** A buffer in the generator's memory. Content is generated directly into it, and sent from it without a copy. */
export type Slab = Buffer & { readonly inGeneratorMemory: true };

let usedBytes = 0;

/** A slab lasts as long as its thread. */
export function allocateSlab(bytes: number): Slab {
  const offset = usedBytes;
  usedBytes += Math.ceil(bytes / 64) * 64;
  return Buffer.from(reserve(memory, usedBytes), offset, bytes) as Slab;
}

/**
 * Returns a function that views a slab's first bytes. It caches the last view, since views are costly to create and
 * usually repeat.
 */
export function prefixViewer(): (slab: Slab, length: number) => Buffer {
  let viewed: Slab | undefined;
  let view: Buffer = Buffer.alloc(0);
  return (slab, length) => {
    if (slab !== viewed || length !== view.length) view = slab.subarray(0, length);
    viewed = slab;
    return view;
  };
}
