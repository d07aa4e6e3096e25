import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

type Collector = (options?: { type: "minor" }) => void;

/** Each minor collection takes about a millisecond. */
const BUFFER_BYTES_PER_COLLECTION = 2 * 2 ** 20;

let collect = globalThis.gc as Collector | undefined;
let bufferBytes = 0;

function collector(): Collector {
  if (collect) return collect;
  setFlagsFromString("--expose-gc");
  collect = runInNewContext("gc") as Collector;
  // weft may be a library in someone else's process.
  setFlagsFromString("--no-expose-gc");
  return collect;
}

/** A full collection of this thread's heap, for a moment when nothing is being timed. */
export const collectGarbage = (): void => collector()();

/**
 * Counts the bytes of used buffers, and runs a minor collection when there are enough. On a thread that allocates many
 * buffers and few objects, V8 would keep the buffers until they force a full collection, about once a second and at
 * fifty times the cost.
 */
export function collectAfterSpending(bytes: number): void {
  bufferBytes += bytes;
  if (bufferBytes < BUFFER_BYTES_PER_COLLECTION) return;
  bufferBytes = 0;
  collector()({ type: "minor" });
}
