import { monitorEventLoopDelay, performance } from "node:perf_hooks";
import { monotonicMs } from "@weft/shared/base/clock";
import type { Health } from "@weft/shared/records/notes";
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
    // The histogram records the whole interval between probes, so subtract the planned interval.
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

/** Joins the threads' samples into one for the agent. */
export class AgentHealthMeter {
  private readonly samples = new Map<number, ThreadHealth>();
  private cpu = process.cpuUsage();
  private sinceMs = 0;

  constructor(
    private readonly cores: number,
    private readonly report: (sample: Health) => void,
  ) {}

  begin(startAtMs: number): void {
    this.samples.clear();
    this.cpu = process.cpuUsage();
    this.sinceMs = Math.max(startAtMs, monotonicMs());
  }

  /** Reports once every running thread has sent a sample, or when one sends a second because another is stuck. */
  add(thread: number, sample: ThreadHealth, runningThreads: number): void {
    const isRepeat = this.samples.has(thread);
    this.samples.set(thread, sample);
    if (!isRepeat && this.samples.size < runningThreads) return;
    const samples = [...this.samples.values()];
    const most = (name: keyof ThreadHealth): number => Math.max(...samples.map((each) => each[name]));
    const sum = (name: keyof ThreadHealth): number => samples.reduce((total, each) => total + each[name], 0);
    const { user, system } = process.cpuUsage(this.cpu);
    this.report({
      cpu: (user + system) / 1000 / (monotonicMs() - this.sinceMs),
      cores: this.cores,
      loopUtilization: most("loopUtilization"),
      loopDelayMs: most("loopDelayMs"),
      receivedBytesPerSec: sum("receivedBytesPerSec"),
      sentBytesPerSec: sum("sentBytesPerSec"),
      rssBytes: process.memoryUsage.rss(),
    });
    this.begin(0);
  }
}
