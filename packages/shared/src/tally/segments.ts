import { entryOf } from "../base/collections";
import type { Rows } from "./rows";
import type { Axis } from "./series";

/** For one operation, over all its hosts. */
export const MAX_SEGMENTS = 250_000;

export class Segment {
  bytes = 0;
  objects = 0;
  /** Successes that lie fully, and partly, within the segment. */
  full = 0;
  partial = 0;
  started = 0;
  ended = 0;
  endedLatencyMs = 0;
  errors = 0;
}

/** Fixed-length segments for `--analyze.out`. These are the only figures whose memory grows with the run. */
export class SegmentTable {
  /** The total over all hosts has the empty string as its key. */
  readonly byHost = new Map<string, Map<number, Segment>>();
  overflowed = false;
  private size = 0;

  constructor(
    private readonly axis: Axis,
    private readonly eachHost: boolean,
  ) {}

  add(rows: Rows, row: number, host: string): void {
    this.addTo("", rows, row);
    if (this.eachHost && host !== "") this.addTo(host, rows, row);
  }

  private addTo(host: string, rows: Rows, row: number): void {
    const failed = rows.failed[row] === 1;
    const from = (rows.startMs[row]! - this.axis.anchorMs) / this.axis.unitMs;
    const to = (rows.endMs[row]! - this.axis.anchorMs) / this.axis.unitMs;
    const first = Math.floor(from);
    const last = Math.floor(to);
    for (let index = failed ? last : first; index <= last; index++) {
      const segment = this.segment(host, index);
      if (!segment) return;
      if (failed) {
        if (!rows.isMissing(row)) segment.errors++;
        return;
      }
      const share = first === last ? 1 : (Math.min(to, index + 1) - Math.max(from, index)) / (to - from);
      segment.bytes += rows.batch.bytes[row]! * share;
      segment.objects += rows.objects[row]! * share;
      if (first === last) segment.full++;
      else segment.partial++;
      if (index === first) segment.started++;
      if (index !== last) continue;
      segment.ended++;
      segment.endedLatencyMs += rows.latency.values[row]!;
    }
  }

  private segment(host: string, index: number): Segment | undefined {
    const known = this.byHost.get(host)?.get(index);
    if (known) return known;
    this.overflowed ||= ++this.size > MAX_SEGMENTS;
    if (this.overflowed) return undefined;
    const segment = new Segment();
    entryOf(this.byHost, host, () => new Map()).set(index, segment);
    return segment;
  }
}
