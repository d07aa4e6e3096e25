import { monotonicMs } from "@weft/shared/base/clock";
import Queue from "denque";

/**
 * Timers count in whole milliseconds and fire late, so a precise alarm spends its last moments in naps: short sleeps
 * that block the thread.
 */
const NAP_FROM_MS = 1.5;
/** A reply that arrives during a nap waits at most this long. */
const NAP_MS = 0.05;
/** Timers take at most 2³¹ ms. */
const LONGEST_TIMER_MS = 3_600_000;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** The total time that this thread has napped. Event-loop utilization counts it as busy time. */
export const naps = { totalMs: 0 };

/** Wakes lanes at due times that never go backwards, with one timer for all. */
export class Alarm {
  private readonly sleepers = new Queue<{ dueMs: number; wake: () => void }>();
  private timer: NodeJS.Timeout | undefined;

  /** A precise alarm is late by about a tenth of a millisecond instead of one. */
  constructor(private readonly precise: boolean) {}

  /** `dueMs` is by `monotonicMs()`. */
  until(dueMs: number): Promise<void> {
    return new Promise((wake) => {
      if (this.sleepers.push({ dueMs, wake }) === 1) this.arm();
    });
  }

  wakeAll(): void {
    clearTimeout(this.timer);
    while (this.sleepers.length > 0) this.sleepers.shift()!.wake();
  }

  private arm(): void {
    const leftMs = Math.max(0, this.sleepers.peekFront()!.dueMs - monotonicMs());
    if (!this.precise) this.timer = setTimeout(this.ring, Math.min(LONGEST_TIMER_MS, Math.ceil(leftMs)));
    else if (leftMs < NAP_FROM_MS + 1) setImmediate(this.nap);
    else this.timer = setTimeout(this.ring, Math.min(LONGEST_TIMER_MS, Math.floor(leftMs - NAP_FROM_MS)));
  }

  private readonly nap = (): void => {
    const beforeMs = monotonicMs();
    const leftMs = (this.sleepers.peekFront()?.dueMs ?? 0) - beforeMs;
    if (leftMs > 0) {
      Atomics.wait(neverSignalled, 0, 0, Math.min(NAP_MS, leftMs));
      naps.totalMs += monotonicMs() - beforeMs;
    }
    this.ring();
  };

  private readonly ring = (): void => {
    const nowMs = monotonicMs();
    while (this.sleepers.length > 0 && this.sleepers.peekFront()!.dueMs <= nowMs) this.sleepers.shift()!.wake();
    if (this.sleepers.length > 0) this.arm();
  };
}
