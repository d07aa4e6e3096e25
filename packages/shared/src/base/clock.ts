import { performance } from "node:perf_hooks";

/** `performance.now()` is cheap but may count from the thread's start; `hrtime` is the same on every thread. */
function measureThreadBaseMs(): number {
  let baseMs = Number.POSITIVE_INFINITY;
  // A pause between the two readings can only increase the difference, so the smallest is the most accurate.
  for (let sample = 0; sample < 20; sample++) {
    const threadMs = performance.now();
    baseMs = Math.min(baseMs, Number(process.hrtime.bigint()) / 1e6 - threadMs);
  }
  return baseMs;
}

const threadBaseMs = measureThreadBaseMs();

/** This machine's monotonic clock, the same on every thread. */
export const monotonicMs = (): number => performance.now() + threadBaseMs;

export type Cancel = () => void;

/** The time source of a state machine. Tests pass a fake clock that they advance themselves. */
export interface Clock {
  nowMs(): number;
  after(ms: number, run: () => void): Cancel;
  every(ms: number, run: () => void): Cancel;
}

/** Node's timers can wait 24 days at most, so a long wait is split into steps. */
const LONGEST_TIMER_MS = 86_400_000;

export const systemClock: Clock = {
  nowMs: monotonicMs,
  after(ms, run) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      timer = setTimeout(
        leftMs > LONGEST_TIMER_MS ? () => wait(leftMs - LONGEST_TIMER_MS) : run,
        Math.min(leftMs, LONGEST_TIMER_MS),
      );
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timer);
  },
  every(ms, run) {
    const timer = setInterval(run, ms);
    return () => clearInterval(timer);
  },
};

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleepOn(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(ms, wake);
    signal?.addEventListener("abort", wake);
  });
}
