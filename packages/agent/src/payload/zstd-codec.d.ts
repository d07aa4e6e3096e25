/** The WebAssembly build inside zstd-codec, which ships no typings. */
declare module "zstd-codec/lib/zstd-codec-binding-wasm.js" {
  /** Each step says whether it succeeded, and throws if the heap runs out. */
  export interface ZstdStream {
    begin(level?: number): boolean;
    transform(input: Uint8Array, output: (bytes: Uint8Array) => void): boolean;
    flush(output: (bytes: Uint8Array) => void): boolean;
    end(output: (bytes: Uint8Array) => void): boolean;
    /** Frees the stream's share of the heap. Nothing else does. */
    delete(): void;
  }

  export interface ZstdBinding {
    ZstdCompressStreamBinding: new () => ZstdStream;
    ZstdDecompressStreamBinding: new () => ZstdStream;
  }

  export default function instantiate(module: {
    print(): void;
    printErr(): void;
    onRuntimeInitialized(this: ZstdBinding): void;
  }): void;
}
