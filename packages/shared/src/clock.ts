import { performance } from "node:perf_hooks";

/** `performance.now()` is cheap but may count from the thread's start; `hrtime` is the same on every thread. */
function measureThreadBaseMs(): number {
  let baseMs = Number.POSITIVE_INFINITY;
  // A pause between the two readings can only raise the difference, so the least one is the truest.
  for (let sample = 0; sample < 20; sample++) {
    const threadMs = performance.now();
    baseMs = Math.min(baseMs, Number(process.hrtime.bigint()) / 1e6 - threadMs);
  }
  return baseMs;
}

const threadBaseMs = measureThreadBaseMs();

/** This machine's monotonic clock, the same on every thread. */
export const monotonicMs = (): number => performance.now() + threadBaseMs;
