import { monitorEventLoopDelay, performance } from "node:perf_hooks";
import { naps } from "./alarm";
import type { ThreadHealth } from "./thread-messages";

const PROBE_MS = 10;

interface Traffic {
  receivedBytes: number;
  sentBytes: number;
}

/** Samples how busy this thread is. */
export class ThreadHealthMeter {
  private readonly delays = monitorEventLoopDelay({ resolution: PROBE_MS });
  private last;

  constructor(private readonly traffic: () => Traffic) {
    this.last = this.read();
    this.delays.enable();
  }

  sample(): ThreadHealth {
    const { last } = this;
    const now = this.read();
    const spanMs = now.atMs - last.atMs;
    // The histogram holds whole intervals between probes.
    const loopDelayMs = Math.max(0, this.delays.percentile(99) / 1e6 - PROBE_MS);
    this.delays.reset();
    this.last = now;
    return {
      loopUtilization: Math.min(1, Math.max(0, (now.busyMs - last.busyMs) / spanMs)),
      loopDelayMs,
      receivedBytesPerSec: ((now.receivedBytes - last.receivedBytes) * 1000) / spanMs,
      sentBytesPerSec: ((now.sentBytes - last.sentBytes) * 1000) / spanMs,
    };
  }

  close(): void {
    this.delays.disable();
  }

  private read(): Traffic & { atMs: number; busyMs: number } {
    return {
      ...this.traffic(),
      atMs: performance.now(),
      busyMs: performance.eventLoopUtilization().active - naps.totalMs,
    };
  }
}
