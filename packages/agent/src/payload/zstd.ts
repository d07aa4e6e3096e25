import type { Codec, Vector, ZstdBinding } from "zstd-codec/lib/zstd-codec-binding-wasm.js";

/** The codec's heap is fixed at 16 MiB, so longer input goes in by slices, which is four times slower. */
const AT_ONCE_BYTES = 2 * 2 ** 20;
const SLICE_BYTES = 128 * 1024;

/** The package's own loader cannot be silenced, and prints to stdout when the heap runs out. */
async function newInstance(): Promise<ZstdBinding> {
  const { default: instantiate } = await import("zstd-codec/lib/zstd-codec-binding-wasm.js");
  return new Promise((resolve) =>
    instantiate({
      print() {},
      printErr() {},
      onRuntimeInitialized() {
        // The module is a thenable that resolves to itself, so a promise must not see its `then`.
        // biome-ignore lint/suspicious/noThenProperty: this hides one.
        resolve(Object.create(this, { then: { value: undefined } }));
      },
    }),
  );
}

export interface Zstd {
  /** One zstd frame from input of any size. Levels up to 6 fit the codec's heap. */
  compressFrame(bytes: Uint8Array, level: number): Uint8Array;
}

let compressing: Promise<ZstdBinding> | undefined;

/** Loads the compressor, once per thread. */
export async function loadZstd(): Promise<Zstd> {
  compressing ??= newInstance();
  const binding = await compressing;
  return {
    compressFrame: (bytes, level) =>
      (bytes.length > AT_ONCE_BYTES ? compressBySlices : compressAtOnce)(binding, bytes, level),
  };
}

/** Copies bytes into the heap, lets `work` fill a vector and say how far, and copies that out. */
function atOnce(
  binding: ZstdBinding,
  bytes: Uint8Array,
  work: (codec: Codec, input: Vector, output: Vector) => number,
): Uint8Array | undefined {
  const [codec, input, output] = [new binding.ZstdCodec(), new binding.VectorU8(), new binding.VectorU8()];
  try {
    binding.cloneToVector(input, bytes);
    const length = work(codec, input, output);
    return length < 0 ? undefined : binding.toTypedArrayView(output).slice(0, length);
  } finally {
    for (const held of [codec, input, output]) held.delete();
  }
}

function compressAtOnce(binding: ZstdBinding, bytes: Uint8Array, level: number): Uint8Array {
  const frame = atOnce(binding, bytes, (codec, input, output) => {
    output.resize(codec.compressBound(bytes.length), 0);
    return codec.compress(output, input, level);
  });
  if (!frame) throw new Error("zstd could not compress");
  return frame;
}

/** Undefined for a frame that is long, damaged, or silent about its length. */
function decompressAtOnce(binding: ZstdBinding, frame: Uint8Array): Uint8Array | undefined {
  if (frame.length > AT_ONCE_BYTES) return undefined;
  return atOnce(binding, frame, (codec, input, output) => {
    const length = codec.contentSize(input);
    if (length <= 0 || length > AT_ONCE_BYTES) return -1;
    output.resize(length, 0);
    return codec.decompress(output, input);
  });
}

function compressBySlices(binding: ZstdBinding, bytes: Uint8Array, level: number): Uint8Array {
  const stream = new binding.ZstdCompressStreamBinding();
  const pieces: Uint8Array[] = [];
  const keep = (piece: Uint8Array): void => void pieces.push(piece);
  try {
    let sound = stream.begin(level);
    for (let at = 0; sound && at < bytes.length; at += SLICE_BYTES) {
      sound = stream.transform(bytes.subarray(at, at + SLICE_BYTES), keep);
    }
    if (!sound || !stream.end(keep)) throw new Error("zstd could not compress");
    return Buffer.concat(pieces);
  } finally {
    stream.delete();
  }
}

export interface Decompressor {
  /** What this much more input yields; `corrupt` for bad data, `too-large` for a window beyond the heap. */
  push(input: Uint8Array, isWholeFrame?: boolean): Uint8Array[] | "corrupt" | "too-large";
  close(): void;
}

/** An 8 MiB window, as `zstd -19` uses, fills most of a heap, so each open stream has an instance to itself. */
const idleInstances: ZstdBinding[] = [];

export async function openDecompressor(): Promise<Decompressor> {
  const binding = idleInstances.pop() ?? (await newInstance());
  const stream = new binding.ZstdDecompressStreamBinding();
  let aborted = false;
  stream.begin();
  return {
    push(input, isWholeFrame) {
      const pieces: Uint8Array[] = [];
      const keep = (piece: Uint8Array): void => void pieces.push(piece);
      try {
        const content = isWholeFrame && decompressAtOnce(binding, input);
        if (content) return [content];
        return stream.transform(input, keep) && stream.flush(keep) ? pieces : "corrupt";
      } catch {
        aborted = true;
        return "too-large";
      }
    },
    close() {
      if (aborted) return;
      stream.delete();
      idleInstances.push(binding);
    },
  };
}
