import { Histogram, Precision } from "./histogram";
import type { Row } from "./row";
import { perSecond } from "./spans";
import type { SizeBand } from "./summary";

/** 0, 1, 10, 100, 1 KiB, 10 KiB and so on, as in warp. */
const BOUNDS = [0, ...[0, 1, 2, 3, 4, 5].flatMap((power) => [1, 10, 100].map((times) => times * 1024 ** power))];

class Band {
  bytes = 0;
  readonly latency = new Histogram(Precision.fine);
  readonly ttfb = new Histogram(Precision.fine);
  readonly speed = new Histogram(Precision.fine);
}

/** Successes by size. An operation's latency is that of all its bands together. */
export class Bands {
  private smallest = Infinity;
  private largest = -Infinity;
  private readonly bands = BOUNDS.slice(1).map(() => new Band());
  private last = 0;

  static of(parts: Bands[]): Bands {
    if (parts.length === 1) return parts[0]!;
    const pooled = new Bands();
    for (const part of parts) pooled.merge(part);
    return pooled;
  }

  add(row: Row): void {
    const { bytes } = row;
    while (this.last > 0 && bytes < BOUNDS[this.last]!) this.last--;
    while (this.last < this.bands.length - 1 && bytes >= BOUNDS[this.last + 1]!) this.last++;
    const band = this.bands[this.last]!;
    if (bytes < this.smallest) this.smallest = bytes;
    if (bytes > this.largest) this.largest = bytes;
    band.bytes += bytes;
    band.latency.take(row.latency);
    if (row.ttfb.value >= 0) band.ttfb.take(row.ttfb);
    if (bytes > 0 && row.latency.value > 0) band.speed.add((bytes * 1000) / row.latency.value);
  }

  merge(other: Bands): void {
    this.smallest = Math.min(this.smallest, other.smallest);
    this.largest = Math.max(this.largest, other.largest);
    for (const [at, band] of this.bands.entries()) {
      const theirs = other.bands[at]!;
      band.bytes += theirs.bytes;
      for (const name of ["latency", "ttfb", "speed"] as const) band[name].merge(theirs[name]);
    }
  }

  pooled(name: "latency" | "ttfb"): Histogram {
    return Histogram.of(
      Precision.fine,
      this.bands.map((band) => band[name]),
    );
  }

  summary(): SizeBand[] | undefined {
    if (this.smallest >= this.largest) return undefined;
    return this.bands.flatMap(({ bytes, latency, ttfb, speed }, at) => {
      if (latency.count === 0) return [];
      const [slowest = 0, p99 = 0, p90 = 0, p50 = 0, fastest = 0] = speed.quantiles([0, 0.01, 0.1, 0.5, 1]);
      return {
        minBytes: BOUNDS[at]!,
        maxBytes: BOUNDS[at + 1]!,
        requests: latency.count,
        bytes,
        latencyMs: latency.latency(),
        ttfbMs: ttfb.latencyIfAny(),
        requestBytesPerSec: { mean: perSecond(bytes, latency.sum), fastest, p50, p90, p99, slowest },
      };
    });
  }
}
