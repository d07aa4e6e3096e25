export type Range = [from: number, to: number];

/** Fills make about one range per request in flight, so this is only a guard on memory. */
const MAX_RANGES = 400_000;

/** At most `limit` ranges that cover the given ones, made by closing the smallest gaps. */
export function coarsened(ranges: readonly Range[], limit: number): Range[] {
  const gaps = ranges.slice(1).map(([from], at) => ({ at: at + 1, size: from - ranges[at]![1] }));
  const kept = new Set(
    gaps
      .sort((a, b) => b.size - a.size)
      .slice(0, limit - 1)
      .map(({ at }) => at),
  );
  const merged: Range[] = [];
  for (const [at, [from, to]] of ranges.entries()) {
    if (at === 0 || kept.has(at)) merged.push([from, to]);
    else merged.at(-1)![1] = to;
  }
  return merged;
}

export const sizeOf = (ranges: readonly Range[]): number => ranges.reduce((sum, [from, to]) => sum + to - from, 0);

/**
 * The indices that a fill may still have to write. It may include written indices, but never omits an unwritten one.
 */
export class Unwritten {
  ranges: Range[];

  constructor(ranges: readonly Range[]) {
    this.ranges = ranges.map(([from, to]) => [from, to]);
  }

  remove(index: number): void {
    const { ranges } = this;
    let [at, high] = [0, ranges.length];
    while (at < high) {
      const middle = (at + high) >>> 1;
      if (ranges[middle]![1] <= index) at = middle + 1;
      else high = middle;
    }
    const range = ranges[at];
    if (!range || !(index >= range[0])) return;
    const [from, to] = range;
    if (to - from === 1) ranges.splice(at, 1);
    else if (index === from) range[0]++;
    else if (index === to - 1) range[1]--;
    else ranges.splice(at, 1, [from, index], [index + 1, to]);
    if (ranges.length > MAX_RANGES) this.ranges = coarsened(ranges, MAX_RANGES / 2);
  }
}
