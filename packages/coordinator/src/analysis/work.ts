import type { Rows } from "./rows";
import type { Selection } from "./selection";
import { type Axis, type Pair, Series } from "./series";
import type { Window } from "./summary";

/** An edge of the final window: no request crosses it, it is where it was expected, or it was learned too late. */
export type Edge = "clear" | "expected" | "late";

export interface Cut extends Window {
  start: Edge;
  end: Edge;
}

const shareOf = (partMs: number, wholeMs: number): number => (partMs > 0 ? Math.min(1, partMs / wholeMs) : 0);

/**
 * Successful bytes and objects, shared out over time. What lies outside the expected window is summed as rows arrive,
 * which is exact. The series serves for an edge that was not known by then.
 */
export class Work {
  readonly series: Series;
  /** Pairs: all, before the expected window, after it. */
  private readonly sums = new Float64Array(6);

  constructor(
    axis: Axis,
    bins: number,
    private readonly expected: Window,
  ) {
    this.series = new Series(axis, bins);
  }

  add(rows: Rows, succeeded: Selection): void {
    const { startMs, endMs, objects } = rows;
    const { bytes } = rows.batch;
    this.series.add({ startMs, endMs, a: bytes, b: objects }, succeeded);
    if (this.addToAll(rows, succeeded)) this.addOutside(rows, succeeded);
  }

  /** Bytes and objects. */
  within(cut: Cut): Pair {
    const outside = (edge: Edge, at: number, fromMs: number, toMs: number): Pair => {
      if (edge === "late") return this.series.curve()(fromMs, toMs);
      return edge === "clear" ? [0, 0] : [this.sums[at]!, this.sums[at + 1]!];
    };
    const before = outside(cut.start, 2, -Infinity, cut.startMs);
    const after = outside(cut.end, 4, cut.endMs, Infinity);
    const inside = (at: 0 | 1): number => Math.max(0, this.sums[at]! - before[at] - after[at]);
    return [inside(0), inside(1)];
  }

  /** Tells whether any row reaches outside the expected window. */
  private addToAll({ startMs, endMs, objects, batch: { bytes } }: Rows, { indices, from, to }: Selection): boolean {
    const { sums } = this;
    const { startMs: opensMs, endMs: closesMs } = this.expected;
    let allBytes = sums[0]!;
    let allObjects = sums[1]!;
    let isOutside = false;
    for (let at = from; at < to; at++) {
      const row = indices[at]!;
      allBytes += bytes[row]!;
      allObjects += objects[row]!;
      if (startMs[row]! < opensMs || endMs[row]! > closesMs) isOutside = true;
    }
    sums[0] = allBytes;
    sums[1] = allObjects;
    return isOutside;
  }

  private addOutside(rows: Rows, succeeded: Selection): void {
    const { sums, expected } = this;
    const { startMs, endMs, objects } = rows;
    const { bytes } = rows.batch;
    for (let at = succeeded.from; at < succeeded.to; at++) {
      const row = succeeded.indices[at]!;
      const before = shareOf(expected.startMs - startMs[row]!, rows.durationMs(row));
      const after = shareOf(endMs[row]! - expected.endMs, rows.durationMs(row));
      sums[2]! += bytes[row]! * before;
      sums[3]! += objects[row]! * before;
      sums[4]! += bytes[row]! * after;
      sums[5]! += objects[row]! * after;
    }
  }
}
