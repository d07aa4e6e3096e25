import type { Cancel } from "@weft/shared/base/clock";
import { entryOf, sumOf } from "@weft/shared/base/collections";
import { formatDuration } from "@weft/shared/base/format";
import { isRefusedKey, Phase, type RecordBatch } from "@weft/shared/records/batch";
import type { Note, NoteOf } from "@weft/shared/records/notes";
import { Histogram, Precision } from "@weft/shared/tally/histogram";
import { Rows } from "@weft/shared/tally/rows";
import { hullOf, perSecond } from "@weft/shared/tally/spans";
import { type Gated, hasData, isRate, judgeFigures, type Threshold } from "../results/checks/threshold";
import type { LiveRun, RunObserver } from "../run/observer";

const ABORTED = "abort-on";

/** Conditions are judged on this many whole seconds. */
const RECENT_SECONDS = 5;
const CHECK_EVERY_MS = 250;
/** How long a second's last records may take to arrive. */
const SETTLE_MS = 1000;
/** Below this many requests an error rate or a percentile means little, so it is judged only after RECENT_SECONDS. */
const FEW_REQUESTS = 20;

/** One op's requests that ended in one second. */
class Second {
  errors = 0;
  refusedKeys = 0;
  missing = 0;
  bytes = 0;
  objects = 0;
  readonly latency = new Histogram(Precision.fine);
}

function gatedOf(seconds: Second[], overMs: number): Gated {
  const latency = Histogram.of(
    Precision.fine,
    seconds.map((second) => second.latency),
  );
  const errors = sumOf(seconds, (second) => second.errors);
  const missing = sumOf(seconds, (second) => second.missing);
  const refusedKeys = sumOf(seconds, (second) => second.refusedKeys);
  const objects = sumOf(seconds, (second) => second.objects);
  return {
    requests: latency.count + errors - refusedKeys + missing,
    errors,
    refusedKeys,
    objects,
    missing,
    bytesPerSec: perSecond(
      sumOf(seconds, (second) => second.bytes),
      overMs,
    ),
    objectsPerSec: perSecond(objects, overMs),
    latencyMs: latency.latency(),
    latencies: latency,
  };
}

const newSecond = (): Second => new Second();
const newOps = (): Map<string, Second> => new Map();

/** Ends the measured stage once a condition holds over the last few seconds, however well the run went before. */
export class AbortObserver implements RunObserver {
  private readonly rows = new Rows();
  /** By the second since the run's origin, then by op. */
  private readonly seconds = new Map<number, Map<string, Second>>();
  /** The windows of the latest stage. */
  private windows: NoteOf<"window">[] = [];
  private cancel?: Cancel;
  private stops = 0;

  constructor(private readonly conditions: Threshold[]) {}

  start(run: LiveRun): void {
    this.cancel = run.clock.every(CHECK_EVERY_MS, () => this.check(run));
  }

  close(): void {
    this.cancel?.();
  }

  note(note: Note): void {
    if (note.type === "event" && note.code === ABORTED) this.stops++;
    if (note.type !== "window") return;
    this.windows = [...this.windows.filter(({ stage, group }) => stage === note.stage && group !== note.group), note];
  }

  batch(batch: RecordBatch): void {
    const { rows } = this;
    rows.load(batch);
    const { startMs } = hullOf(this.windows.map((window) => ({ endMs: 0, ...window })));
    for (let row = 0; row < batch.count; row++) {
      // Under overload, the only requests that end in the first seconds are warm-up requests.
      const endsInWindow = batch.phase[row] === Phase.warmup && rows.endMs[row]! >= startMs;
      if (batch.phase[row] !== Phase.measured && !endsInWindow) continue;
      const ops = entryOf(this.seconds, Math.floor(rows.endMs[row]! / 1000), newOps);
      const second = entryOf(ops, rows.text("op", row), newSecond);
      if (isRefusedKey(batch, row)) second.refusedKeys++;
      if (rows.failed[row]) second[rows.isMissing(row) ? "missing" : "errors"]++;
      else {
        second.bytes += batch.bytes[row]!;
        second.objects += rows.objects[row]!;
        second.latency.add(rows.latency.values[row]!);
      }
    }
  }

  private check(run: LiveRun): void {
    const nowMs = run.nowMs();
    const until = Math.floor((nowMs - SETTLE_MS) / 1000);
    for (const second of this.seconds.keys()) if (second < until - RECENT_SECONDS) this.seconds.delete(second);
    const window = hullOf(this.windows.map(({ startMs, endMs = Infinity }) => ({ startMs, endMs })));
    if (nowMs >= window.endMs) return;
    const from = Math.max(until - RECENT_SECONDS, Math.floor(window.startMs / 1000));
    const overMs = until * 1000 - Math.max(from * 1000, window.startMs);
    const recent = [...this.seconds].flatMap(([second, ops]) => (second >= from && second < until ? [...ops] : []));
    for (const condition of this.conditions) {
      const seconds = recent.filter(([op]) => op === (condition.op ?? op)).map(([, second]) => second);
      const figures = gatedOf(seconds, overMs);
      if (overMs < RECENT_SECONDS * 1000 && (isRate(condition) || figures.requests < FEW_REQUESTS)) continue;
      // No requests means a rate of 0, but says nothing about latency or errors.
      const { passed: holds, actualText } = judgeFigures(
        condition,
        isRate(condition) || hasData(condition, figures) ? figures : undefined,
      );
      if (!holds) continue;
      this.stop(
        run,
        `Stopped early by --abort-on '${condition.text}': it was ${actualText} over ${formatDuration(overMs)}.`,
      );
      return;
    }
  }

  private stop(run: LiveRun, message: string): void {
    const before = this.stops;
    run.endStage(ABORTED, message);
    // There is no event if the stage was over anyway.
    if (this.stops > before) run.note({ type: "warning", code: ABORTED, message, partial: true });
  }
}
