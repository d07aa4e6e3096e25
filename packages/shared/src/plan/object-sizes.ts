import { mixText, toUnit } from "../base/random";
import type { SizeLaw } from "./object-set";

interface WeightedRange {
  min: number;
  max: number;
  weight: number;
}

/** Maps `unit` in [0, 1) to a range by weight, and to an integer within it. */
export function pickFromRanges(ranges: readonly WeightedRange[], unit: number): number {
  let left = unit * ranges.reduce((sum, range) => sum + range.weight, 0);
  for (const { min, max, weight } of ranges) {
    if (left < weight) return min + Math.floor((left / weight) * (max - min + 1));
    left -= weight;
  }
  return ranges.at(-1)!.max;
}

/** The distribution of warp's `--obj.randsize`, so that both tools produce the same mix of sizes. */
export function logarithmicSize(min: number, max: number, unit: number): number {
  const high = Math.log2(max - 1);
  const low = min > 0 ? Math.log2(Math.max(1, min - 1)) : Math.max(7, high - 8);
  const doublings = unit * (high - low);
  const size = doublings > 1 ? 1 + Math.floor(2 ** (low + doublings)) : 1 + min + Math.floor(unit * 2 ** (low + 1));
  return Math.min(max, size);
}

/** The size at quantile `unit`, in [0, 1), of the distribution. */
export function sizeAt(law: SizeLaw, unit: number): number {
  switch (law.kind) {
    case "fixed":
      return law.bytes;
    case "logarithmic":
      return logarithmicSize(law.min, law.max, unit);
    case "ranges":
      return pickFromRanges(law.ranges, unit) * law.unitBytes;
  }
}

export function meanSize(law: SizeLaw): number {
  const samples = 10_000;
  let sum = 0;
  for (let sample = 0; sample < samples; sample++) sum += sizeAt(law, (sample + 0.5) / samples);
  return sum / samples;
}

export const sizeByName = (law: SizeLaw, name: string): number =>
  sizeAt(law, toUnit(mixText(1, name), mixText(2, name)));

export function largestSizeOf(law: SizeLaw): number {
  if (law.kind === "ranges") return Math.max(...law.ranges.map(({ max }) => max)) * law.unitBytes;
  return law.kind === "fixed" ? law.bytes : law.max;
}
