import { nearestRank } from "@weft/shared/tally/histogram";
import type { Timeline } from "./summary";

export interface SegmentRate {
  startMs: number;
  bytesPerSec: number;
  objectsPerSec: number;
  errors: number;
}

export const segmentRates = ({ startMs, segmentMs, bytesPerSec, objectsPerSec, errors }: Timeline): SegmentRate[] =>
  objectsPerSec.map((rate, at) => ({
    startMs: startMs + at * segmentMs,
    bytesPerSec: bytesPerSec[at]!,
    objectsPerSec: rate,
    errors: errors[at] ?? 0,
  }));

/** Ranked by bytes, then by objects. Undefined with fewer than two segments. */
export function rankSegments(timeline: Timeline): Record<"fastest" | "median" | "slowest", SegmentRate> | undefined {
  const rising = segmentRates(timeline).sort(
    (a, b) => a.bytesPerSec - b.bytesPerSec || a.objectsPerSec - b.objectsPerSec,
  );
  if (rising.length < 2) return undefined;
  return { fastest: rising.at(-1)!, median: rising[nearestRank(0.5, rising.length) - 1]!, slowest: rising[0]! };
}
