import type { Row } from "./row";
import { type Axis, type Pair, Series } from "./series";
import type { Window } from "./summary";

/** An edge of the final window: no request crosses it, it is where it was expected, or it was learned too late. */
export type Edge = "clear" | "expected" | "late";

export interface Cut extends Window {
  start: Edge;
  end: Edge;
}

/**
 * Successful bytes and objects, shared out over time. What lies outside the expected window is summed as rows arrive,
 * which is exact. The series serves for an edge that was not known by then.
 */
export class Work {
  readonly series: Series;
  /** Pairs: all, before the expected window, after it. */
  private readonly sums = new Float64Array(6);

  constructor(axis: Axis, bins: number) {
    this.series = new Series(axis, bins);
  }

  add(row: Row): void {
    const { sums } = this;
    this.series.add(row, row.bytes, row.objects);
    sums[0]! += row.bytes;
    sums[1]! += row.objects;
    if (row.before === 0 && row.after === 0) return;
    sums[2]! += row.bytes * row.before;
    sums[3]! += row.objects * row.before;
    sums[4]! += row.bytes * row.after;
    sums[5]! += row.objects * row.after;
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
}
