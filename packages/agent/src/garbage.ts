import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Each minor collection takes about a millisecond. */
const BUFFER_BYTES_PER_COLLECTION = 2 * 2 ** 20;

let collect: ((options?: { type: "minor" }) => void) | undefined;
let bufferBytes = 0;

function collector(): NonNullable<typeof collect> {
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("gc");
  }
  return collect!;
}

/** A full collection of this thread's heap, for a moment when nothing is being timed. */
export const collectGarbage = (): void => collector()();

/**
 * For a thread that makes many short-lived buffers and few objects. V8 would leave the buffers until their bytes force
 * a full collection, about once a second and at fifty times the cost.
 */
export function countSpentBuffer(bytes: number): void {
  bufferBytes += bytes;
  if (bufferBytes < BUFFER_BYTES_PER_COLLECTION) return;
  bufferBytes = 0;
  collector()({ type: "minor" });
}
