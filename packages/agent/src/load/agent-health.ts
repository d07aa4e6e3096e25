import { monotonicMs } from "@weft/shared/clock";
import type { Health } from "@weft/shared/records/notes";
import type { ThreadHealth } from "./thread-messages";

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

  /** Reports once every running thread has spoken, or one speaks again because another is stuck. */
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
