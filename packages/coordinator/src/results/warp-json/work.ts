import type { Window } from "@weft/shared/tally/figures";
import { lengthOf, perSecond } from "@weft/shared/tally/spans";
import type { Timeline } from "../summary/summary";
import type { Aggregate } from "./document";

/** What was done in a stretch of epoch time, taken as evenly spread over it. */
export interface Work extends Window {
  bytes: number;
  objects: number;
  errors: number;
}

export const spanOf = ({ start_time, end_time }: { start_time: string; end_time: string }): Window => ({
  startMs: Date.parse(start_time),
  endMs: Date.parse(end_time),
});

/** The work that rates are computed from. warp omits it for a run of a few seconds, so the totals are used instead. */
export function measuredWork(aggregate: Aggregate): Work & { measuredMs: number } {
  const { bytes, objects, errors, measure_duration_millis: measuredMs } = aggregate.throughput;
  if (measuredMs > 0) return { ...spanOf(aggregate.throughput), measuredMs, bytes, objects, errors };
  const span = spanOf(aggregate);
  return {
    ...span,
    measuredMs: span.endMs - span.startMs,
    bytes: aggregate.total_bytes,
    objects: aggregate.total_objects,
    errors: aggregate.total_errors,
  };
}

/** The work at the finest time resolution that the aggregate has. */
export function segmentsOf(aggregate: Aggregate): Work[] {
  const { segments = [], segment_duration_millis: lengthMs = 0 } = aggregate.throughput.segmented ?? {};
  if (segments.length === 0 || lengthMs === 0) return [measuredWork(aggregate)];
  return segments.map(({ start, bytes_per_sec, obj_per_sec, errors }) => ({
    startMs: Date.parse(start),
    endMs: Date.parse(start) + lengthMs,
    bytes: (bytes_per_sec * lengthMs) / 1000,
    objects: (obj_per_sec * lengthMs) / 1000,
    errors,
  }));
}

/** Shares work out over the whole segments that fit in a window, by overlap. */
export function resampled(works: Work[], { startMs, endMs }: Window, segmentMs: number): Work[] {
  const segments = Array.from(
    { length: segmentMs > 0 ? Math.floor(lengthOf({ startMs, endMs }) / segmentMs) : 0 },
    (_, index) => ({
      startMs: startMs + index * segmentMs,
      endMs: startMs + (index + 1) * segmentMs,
      bytes: 0,
      objects: 0,
      errors: 0,
    }),
  );
  for (const work of works.filter((work) => work.endMs > work.startMs)) {
    const first = Math.max(0, Math.floor((work.startMs - startMs) / segmentMs));
    for (let index = first; index < segments.length && segments[index]!.startMs < work.endMs; index++) {
      const segment = segments[index]!;
      const sharedMs = Math.min(segment.endMs, work.endMs) - Math.max(segment.startMs, work.startMs);
      for (const amount of ["bytes", "objects", "errors"] as const) {
        segment[amount] += (work[amount] * sharedMs) / (work.endMs - work.startMs);
      }
    }
  }
  return segments;
}

/** In epoch time, and without latencies. */
export function timelineOf(works: Work[], window: Window, segmentMs: number): Timeline {
  const segments = resampled(works, window, segmentMs);
  return {
    startMs: window.startMs,
    segmentMs,
    bytesPerSec: segments.map(({ bytes }) => perSecond(bytes, segmentMs)),
    objectsPerSec: segments.map(({ objects }) => perSecond(objects, segmentMs)),
    errors: segments.map(({ errors }) => Math.round(errors)),
    p50Ms: [],
    p90Ms: [],
    p99Ms: [],
  };
}
