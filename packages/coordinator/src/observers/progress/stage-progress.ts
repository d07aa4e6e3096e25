import { formatBytes, formatCount, formatDuration } from "@weft/shared/base/format";
import type { Plan } from "@weft/shared/plan/plan";
import { lengthOf } from "@weft/shared/plan/share";
import type { Group } from "@weft/shared/plan/stage";
import type { RecordBatch } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";

/** Current rates are over this many whole seconds. */
const RECENT_SECONDS = 3;
/** Records reach the coordinator within this time, so the counts for any earlier second are complete. */
const SETTLE_MS = 500;
/** A stage that goes on this long after its deadline is waiting for slow requests. */
const OVERDUE_MS = 3000;

/** How many successes finish the group, if that is known beforehand. */
function expectedSuccesses({ stop, operations }: Group, { sets }: Plan): number {
  const { keys } = sets[operations[0]!.set]!;
  if (stop.count !== undefined) return stop.count;
  if (operations[0]!.type !== "fill" || keys.kind !== "computed") return Number.NaN;
  const spans = keys.unwritten ?? [[0, keys.count]];
  return spans.reduce((sum, [from, to]) => sum + lengthOf({ from, to }), 0) * Math.max(1, keys.versions);
}

interface SecondTotals {
  successes: number;
  objects: number;
  bytes: number;
  latencyNs: number;
}
const noTotals = (): SecondTotals => ({ successes: 0, objects: 0, bytes: 0, latencyNs: 0 });

/** One stage's progress and current rates, for display only. The report's figures come from the aggregator. */
export class StageProgress {
  private readonly expected: number;
  /** By the second of the stage in which requests ended. */
  private readonly seconds = new Map<number, SecondTotals>();
  private successes = 0;
  private errors = 0;

  constructor(
    plan: Plan,
    stage: number,
    private readonly startMs: number,
    private readonly endMs: number | undefined,
  ) {
    this.expected = plan.stages[stage]!.groups.reduce((sum, group) => sum + expectedSuccesses(group, plan), 0);
  }

  add({ count, strings, errorClass, startNs, durationNs, delayNs, objects, bytes }: RecordBatch): void {
    let [second, tally] = [Number.NaN, noTotals()];
    for (let row = 0; row < count; row++) {
      if (errorClass[row] !== 0) {
        if (strings[errorClass[row]!] !== ErrorClass.notInDataset) this.errors++;
        continue;
      }
      const endedIn = Math.floor((startNs[row]! + durationNs[row]! - this.startMs * 1e6) / 1e9);
      if (endedIn !== second) {
        second = endedIn;
        tally = this.seconds.get(second) ?? noTotals();
        this.seconds.set(second, tally);
      }
      this.successes++;
      tally.successes++;
      tally.objects += objects[row]!;
      tally.bytes += bytes[row]!;
      tally.latencyNs += durationNs[row]! + Math.max(0, delayNs[row]!);
    }
  }

  /** From 0 to 1, or nothing if the stage's size is unknown. */
  fraction(nowMs: number): number | undefined {
    const byTime = (nowMs - this.startMs) / ((this.endMs ?? Number.NaN) - this.startMs);
    const known = [byTime, this.successes / this.expected].filter(Number.isFinite);
    return known.length > 0 ? Math.min(1, Math.max(0, ...known)) : undefined;
  }

  figures(nowMs: number): string {
    const elapsedMs = Math.max(0, nowMs - this.startMs);
    const done = `${formatCount(this.successes)} ${this.expected > 0 ? `of ${formatCount(this.expected)}` : "done"}`;
    const errors = `${formatCount(this.errors)} ${this.errors === 1 ? "error" : "errors"}`;
    const elapsed = elapsedMs < 1000 ? "0s" : formatDuration(Math.floor(elapsedMs / 1000) * 1000);
    if (nowMs > (this.endMs ?? Number.NaN) + OVERDUE_MS) {
      return [elapsed, errors, done, "waiting for requests in flight (--timeout bounds that)"].join(", ");
    }
    return [elapsed, ...this.rates(Math.floor((elapsedMs - SETTLE_MS) / 1000)), errors, done].join(", ");
  }

  private rates(wholeSeconds: number): string[] {
    const from = Math.max(0, wholeSeconds - RECENT_SECONDS);
    const span = wholeSeconds - from;
    if (span <= 0) return [];
    for (const second of this.seconds.keys()) if (second < from) this.seconds.delete(second);
    const recent = [...this.seconds].filter(([second]) => second < wholeSeconds);
    const sum = (field: keyof SecondTotals): number => recent.reduce((total, [, tally]) => total + tally[field], 0);
    return [
      ...(sum("bytes") > 0 ? [`${formatBytes(sum("bytes") / span)}/s`] : []),
      `${(sum("objects") / span).toFixed(1)} obj/s`,
      ...(sum("successes") > 0 ? [`avg ${formatDuration(sum("latencyNs") / sum("successes") / 1e6)}`] : []),
    ];
  }
}
