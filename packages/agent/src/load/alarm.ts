import { monotonicMs } from "@weft/shared/clock";

/** Timers count in whole milliseconds and run late, so the last stretch before a precise alarm is napped through. */
const NAP_FROM_MS = 1.5;
/** A reply that arrives during a nap waits at most this long. */
const NAP_MS = 0.05;
/** Timers take at most 2³¹ ms. */
const LONGEST_TIMER_MS = 3_600_000;
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** The time that this thread has napped, which its event loop counts as work. */
export const naps = { totalMs: 0 };

/** Wakes lanes at due times that never go backwards, with one timer for all. */
export class Alarm {
  private sleepers: { dueMs: number; wake: () => void }[] = [];
  private first = 0;
  private timer: NodeJS.Timeout | undefined;

  /** A precise alarm is late by about a tenth of a millisecond instead of one. */
  constructor(private readonly precise: boolean) {}

  /** `dueMs` is by `monotonicMs()`. */
  until(dueMs: number): Promise<void> {
    return new Promise((wake) => {
      if (this.sleepers.push({ dueMs, wake }) === this.first + 1) this.arm();
    });
  }

  wakeAll(): void {
    clearTimeout(this.timer);
    for (const { wake } of this.sleepers.splice(0).slice(this.first)) wake();
    this.first = 0;
  }

  private arm(): void {
    const leftMs = this.sleepers[this.first]!.dueMs - monotonicMs();
    if (!this.precise) this.timer = setTimeout(this.ring, Math.min(LONGEST_TIMER_MS, Math.ceil(leftMs)));
    else if (leftMs < NAP_FROM_MS + 1) setImmediate(this.nap);
    else this.timer = setTimeout(this.ring, Math.min(LONGEST_TIMER_MS, Math.floor(leftMs - NAP_FROM_MS)));
  }

  private readonly nap = (): void => {
    const beforeMs = monotonicMs();
    const leftMs = (this.sleepers[this.first]?.dueMs ?? 0) - beforeMs;
    if (leftMs > 0) {
      Atomics.wait(neverSignalled, 0, 0, Math.min(NAP_MS, leftMs));
      naps.totalMs += monotonicMs() - beforeMs;
    }
    this.ring();
  };

  private readonly ring = (): void => {
    const nowMs = monotonicMs();
    while (this.first < this.sleepers.length && this.sleepers[this.first]!.dueMs <= nowMs)
      this.sleepers[this.first++]!.wake();
    if (this.first * 2 >= this.sleepers.length) {
      this.sleepers = this.sleepers.slice(this.first);
      this.first = 0;
    }
    if (this.sleepers.length > 0) this.arm();
  };
}
