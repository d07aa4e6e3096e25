import type { Window } from "./summary";

/**
 * Time is cut into bins that count from `anchorMs` and are `unitMs` times a power of two wide. Finer bins nest in
 * coarser ones, so anything binned on one axis can be coarsened and added without loss.
 */
export interface Axis {
  anchorMs: number;
  unitMs: number;
}

export const finestWidth = ({ unitMs }: Axis): number => unitMs / 2 ** Math.ceil(Math.log2(unitMs / 0.001));

export type Pair = [number, number];

/** The two sums between any two times: exact on bin edges, and linear between them. */
export type Curve = (fromMs: number, toMs: number) => Pair;

/** Two sums over time in a fixed number of bins, which widen as the run goes on. */
export class Series {
  widthMs: number;
  private low = Infinity;
  private high = -Infinity;
  /** The bin that last held a whole span. Most requests fall in it too. */
  private latestStartMs = Infinity;
  private latestEndMs = -Infinity;
  private latestAt = 0;
  /** Rings of pairs. A step is a change in what each later bin gains, so a long request costs the same as a short one. */
  private sums: Float64Array;
  private steps: Float64Array;

  /** `capacity` is a power of two. */
  constructor(
    private readonly axis: Axis,
    private readonly capacity: number,
  ) {
    this.widthMs = finestWidth(axis);
    this.sums = new Float64Array(2 * capacity);
    this.steps = new Float64Array(2 * capacity);
  }

  /** Shares both amounts evenly over the span, which may be an instant. */
  add(span: Window, a: number, b: number): void {
    if (span.startMs >= this.latestStartMs && span.endMs < this.latestEndMs) {
      this.sums[this.latestAt]! += a;
      this.sums[this.latestAt + 1]! += b;
    } else this.spread(span, a, b);
  }

  curve(): Curve {
    const { low, widthMs, axis } = this;
    const bins = this.high - low + 1;
    if (bins < 1) return () => [0, 0];
    const running = new Float64Array(2 * bins + 4);
    this.eachBin((bin, a, b) => {
      const at = 2 * (bin - low);
      running[at + 2] = running[at]! + a;
      running[at + 3] = running[at + 1]! + b;
    });
    const until = (atMs: number, channel: number): number => {
      const position = Math.min(bins, Math.max(0, (atMs - axis.anchorMs) / widthMs - low));
      const at = 2 * Math.floor(position) + channel;
      return running[at]! + (position % 1) * (running[at + 2]! - running[at]!);
    };
    return (fromMs, toMs) => [until(toMs, 0) - until(fromMs, 0), until(toMs, 1) - until(fromMs, 1)];
  }

  private spread(span: Window, a: number, b: number): void {
    const from = (span.startMs - this.axis.anchorMs) / this.widthMs;
    const to = (span.endMs - this.axis.anchorMs) / this.widthMs;
    const first = Math.floor(from);
    const last = Math.floor(to);
    if ((first < this.low || last > this.high) && !this.reach(first, last)) {
      this.spread(span, a, b);
    } else if (first === last) {
      this.latestStartMs = this.axis.anchorMs + first * this.widthMs;
      this.latestEndMs = this.latestStartMs + this.widthMs;
      this.latestAt = (first & (this.capacity - 1)) << 1;
      this.put(this.sums, first, a, b);
    } else {
      const share = 1 / (to - from);
      this.put(this.sums, first, a * share * (first + 1 - from), b * share * (first + 1 - from));
      this.put(this.sums, last, a * share * (to - last), b * share * (to - last));
      if (last === first + 1) return;
      this.put(this.steps, first + 1, a * share, b * share);
      this.put(this.steps, last, -a * share, -b * share);
    }
  }

  private put(ring: Float64Array, bin: number, a: number, b: number): void {
    const at = (bin & (this.capacity - 1)) << 1;
    ring[at]! += a;
    ring[at + 1]! += b;
  }

  private eachBin(visit: (bin: number, a: number, b: number) => void): void {
    const { sums, steps, low, high } = this;
    let a = 0;
    let b = 0;
    for (let offset = 0; offset <= high - low; offset++) {
      const at = ((low + offset) & (this.capacity - 1)) << 1;
      a += steps[at]!;
      b += steps[at + 1]!;
      visit(low + offset, Math.max(0, sums[at]! + a), Math.max(0, sums[at + 1]! + b));
    }
  }

  /** False if the bins had to widen, which changes their numbers. */
  private reach(first: number, last: number): boolean {
    const low = Math.min(this.low, first);
    const high = Math.max(this.high, last);
    let factor = 1;
    while (Math.floor(high / factor) - Math.floor(low / factor) >= this.capacity) factor *= 2;
    if (factor > 1) this.widen(factor);
    this.low = Math.floor(low / factor);
    this.high = Math.floor(high / factor);
    return factor === 1;
  }

  private widen(factor: number): void {
    const sums = new Float64Array(2 * this.capacity);
    this.eachBin((bin, a, b) => this.put(sums, Math.floor(bin / factor), a, b));
    this.sums = sums;
    this.latestEndMs = -Infinity;
    this.steps.fill(0);
    this.widthMs *= factor;
    this.low = Math.floor(this.low / factor);
    this.high = Math.floor(this.high / factor);
  }
}

export function sumOfCurves(series: Series[]): Curve {
  const curves = series.map((one) => one.curve());
  return (fromMs, toMs) => {
    let a = 0;
    let b = 0;
    for (const curve of curves) {
      const pair = curve(fromMs, toMs);
      a += pair[0];
      b += pair[1];
    }
    return [a, b];
  };
}

export const sumOfPairs = (pairs: Pair[]): Pair => pairs.reduce(([a, b], [c, d]) => [a + c, b + d], [0, 0]);
