import type { Random } from "@weft/shared/base/random";
import { lengthOf } from "@weft/shared/plan/share";
import type { Group } from "@weft/shared/plan/stage";
import type { Placement } from "../keys/placement";

/** When one thread's operations may start. Times are milliseconds from the stage's start. */
export interface Schedule {
  /** Whether latency counts from the due time. */
  readonly isOpenLoop: boolean;
  /** Takes the next due time. They never go backwards. */
  take(nowMs: number): number;
  /** How many arrivals of [fromMs, toMs) have not been taken. */
  untaken(fromMs: number, toMs: number): number;
}

/** A token bucket that starts empty, so that a short run is not above the limit either. */
function limited(intervalMs: number, phase: number, burst: number): Schedule {
  let nextMs = phase * intervalMs;
  return {
    isOpenLoop: false,
    take(nowMs) {
      const dueMs = Math.max(nextMs, nowMs - (burst - 1) * intervalMs);
      nextMs = dueMs + intervalMs;
      return dueMs;
    },
    untaken: () => 0,
  };
}

/** `position` counts this thread's expected arrivals, which turns a ramp into a steady process. */
function open(perMs: number, rampMs: number, warmupMs: number, gap: () => number, first: number): Schedule {
  const inRamp = (perMs * rampMs) / 2;
  const positionAt = (ms: number): number =>
    ms < rampMs ? inRamp * (ms / rampMs) ** 2 : inRamp + (ms - rampMs) * perMs;
  const measuredFrom = positionAt(warmupMs);
  let position = first;
  return {
    isOpenLoop: true,
    take(nowMs) {
      // Drop the warm-up's backlog, or an overloaded server would spend the measured time on it.
      if (nowMs >= warmupMs && position < measuredFrom) position += Math.ceil(measuredFrom - position);
      const dueMs = position < inRamp ? rampMs * Math.sqrt(position / inRamp) : rampMs + (position - inRamp) / perMs;
      position += gap();
      return dueMs;
    },
    untaken(fromMs, toMs) {
      const before = (ms: number): number => Math.max(0, Math.ceil(positionAt(ms) - position - 1e-9));
      return Math.max(0, before(toMs) - before(fromMs));
    },
  };
}

/** Undefined for a closed loop, which never waits. */
export function scheduleOf(
  { pacing, warmupMs }: Pick<Group, "pacing" | "warmupMs">,
  { positions }: Placement,
  lanes: number,
  random: Random,
): Schedule | undefined {
  if (pacing.kind === "closed") return undefined;
  const perMs = (pacing.perSecond / 1000) * (lengthOf(positions) / positions.all);
  // Staggers the threads, so that together they make one even stream.
  const phase = positions.from / positions.all;
  if (pacing.kind === "limited") return limited(1 / perMs, phase, lanes);
  if (pacing.arrivals === "steady") return open(perMs, pacing.rampMs, warmupMs, () => 1, phase);
  const gap = (): number => -Math.log1p(-random());
  return open(perMs, pacing.rampMs, warmupMs, gap, gap());
}
