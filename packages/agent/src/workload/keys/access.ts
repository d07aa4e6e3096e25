import type { Random } from "@weft/shared/base/random";
import type { Span } from "@weft/shared/plan/share";
import type { Access } from "@weft/shared/plan/stage";

/** Chooses a position in [from, to) to read, or -1 when a single pass has nothing left. The range may move. */
export type Picker = (from: number, to: number) => number;

/** Hörmann and Derflinger's rejection-inversion: a Zipf rank from 1 to `count`, in constant time and memory. */
function zipfRank(count: number, exponent: number, random: Random): number {
  const power = 1 - exponent;
  const integral = (x: number): number => (power === 0 ? Math.log(x) : Math.expm1(power * Math.log(x)) / power);
  const inverse = (y: number): number => Math.exp(power === 0 ? y : Math.log1p(Math.max(-1, power * y)) / power);
  const low = integral(1.5) - 1;
  const high = integral(count + 0.5);
  for (;;) {
    const y = high + random() * (low - high);
    const rank = Math.min(count, Math.max(1, Math.round(inverse(y))));
    if (y >= integral(rank + 0.5) - rank ** -exponent) return rank;
  }
}

/** `own` is where this thread's pass starts and, for `once`, ends. */
export function pickerOf(access: Access, random: Random, own: Span): Picker {
  let cursor = own.from;
  switch (access.kind) {
    case "uniform":
      return (from, to) => from + Math.floor(random() * (to - from));
    // The newest objects are the popular ones, since deletes take the oldest.
    case "zipf":
      return (from, to) => to - zipfRank(to - from, access.exponent, random);
    case "sequential":
      return (from, to) => {
        if (cursor < from || cursor >= to) cursor = from;
        return cursor++;
      };
    case "once":
      return (from, to) => {
        cursor = Math.max(cursor, from);
        return cursor < Math.min(to, own.to) ? cursor++ : -1;
      };
  }
}

/** The `own` range for a thread that shares its objects with no other thread. */
export const EVERYTHING: Span = { from: 0, to: Number.POSITIVE_INFINITY };
