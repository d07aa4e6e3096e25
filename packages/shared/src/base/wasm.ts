import { readFileSync } from "node:fs";
import { bundledFile } from "./bundle";
import { WeftError } from "./errors";

const PAGE_BYTES = 65_536;
const modules = new Map<string, WebAssembly.Module>();

/** The exports of a new instance of `NAME.wasm.ts`, which has a memory of its own. */
export function instantiate<Exports>(name: string): Exports {
  if (!modules.has(name)) modules.set(name, new WebAssembly.Module(readFileSync(bundledFile(`${name}.wasm`))));
  try {
    return new WebAssembly.Instance(modules.get(name)!).exports as Exports;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const hint = "Lift the limit (ulimit -v), or set NODE_OPTIONS=--disable-wasm-trap-handler.";
    throw new WeftError("client-limit", `There is no address space left for WebAssembly's memory. ${hint}`);
  }
}

/** Grows a memory to at least `bytes`. Unless the memory is shared, growing invalidates existing views of it. */
export function reserve(memory: WebAssembly.Memory, bytes: number): ArrayBuffer {
  const missingBytes = bytes - memory.buffer.byteLength;
  if (missingBytes > 0) memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
  return memory.buffer;
}
