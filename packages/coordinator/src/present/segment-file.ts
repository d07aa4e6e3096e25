import type { SegmentBlock, Summary } from "../results/summary/summary";
import { inertText } from "./page/tables";

const HEADER =
  "index op host duration_s objects_per_op bytes full_ops partial_ops ops_started ops_ended errors mb_per_sec " +
  "ops_ended_per_sec objs_per_sec reqs_ended_avg_ms start_time end_time";

/** As Go prints a time: `2025-01-02 03:04:05.5 +0000 UTC`. */
const goTime = (epochMs: number): string =>
  new Date(Math.round(epochMs))
    .toISOString()
    .replace("T", " ")
    .replace(/\.?0*Z$/, " +0000 UTC");

function blockText(
  { op, host, objectsPerRequest, startMs, segmentMs, segments }: SegmentBlock,
  originMs: number,
): string {
  const seconds = segmentMs / 1000;
  const rows = segments.map((segment, index) => [
    index,
    inertText(op),
    inertText(host),
    seconds,
    objectsPerRequest,
    Math.round(segment.bytes),
    segment.full,
    segment.partial,
    segment.started,
    segment.ended,
    segment.errors,
    ...[segment.bytes / 2 ** 20, segment.ended, segment.objects].map((amount) => Number((amount / seconds).toFixed(6))),
    Number((segment.endedLatencyMs / Math.max(1, segment.ended)).toFixed(6)),
    goTime(originMs + startMs + index * segmentMs),
    goTime(originMs + startMs + (index + 1) * segmentMs),
  ]);
  return [HEADER.split(" "), ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

/** The text of `--analyze.out`, a block at a time. */
export function* segmentFile(summaries: Summary[]): Generator<string> {
  for (const { segmentBlocks, originMs } of summaries) {
    for (const block of segmentBlocks?.() ?? []) yield blockText(block, originMs);
  }
}
