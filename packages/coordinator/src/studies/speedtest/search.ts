/** Concurrency grows by this much a step. */
const GROWTH = 1.5;
/** A step that gains less than this over the best so far ends the climb. */
const MIN_GAIN = 0.025;
/** The rate search ends when its bounds are this close. */
const RATE_PRECISION = 0.05;
/** The factor by which the rate grows until a rate misses the target. */
const RATE_GROWTH = 1.25;

const nextConcurrency = (concurrency: number): number => Math.max(concurrency + 1, Math.round(concurrency * GROWTH));

/**
 * Raises the concurrency until two samples in a row show no gain, so that one slow moment is not taken for the peak.
 * Returns whether the throughput levelled off or the next step would have exceeded `max`.
 */
export async function climb(
  first: number,
  max: number,
  throughputAt: (concurrency: number) => Promise<number>,
): Promise<"levelled" | "limit"> {
  let best = 0;
  for (let concurrency = first; concurrency <= max; concurrency = nextConcurrency(concurrency)) {
    const gains = (throughput: number): boolean => throughput > 0 && throughput >= best * (1 + MIN_GAIN);
    let throughput = await throughputAt(concurrency);
    if (!gains(throughput)) throughput = await throughputAt(concurrency);
    if (!gains(throughput)) return "levelled";
    best = throughput;
  }
  return "limit";
}

/** The highest rate that met the target and the lowest that missed it. Either is absent if no rate did. */
export interface RateBounds {
  met?: number;
  missed?: number;
}

/** Bisects between `min` and `max`. A rate counts as missed only if two of three samples miss. */
export async function searchRate(
  { first, min, max }: { first: number; min: number; max: number },
  meets: (perSecond: number) => Promise<boolean>,
): Promise<RateBounds> {
  const bounds: RateBounds = {};
  for (let rate = first; ; ) {
    const passed = (await meets(rate)) || ((await meets(rate)) && (await meets(rate)));
    bounds[passed ? "met" : "missed"] = rate;
    const { met, missed } = bounds;
    if (met !== undefined && missed !== undefined) {
      if (missed <= met * (1 + RATE_PRECISION)) return bounds;
      rate = Math.sqrt(met * missed);
    } else {
      rate = passed ? rate * RATE_GROWTH : rate / 2;
      if (passed ? rate > max : rate < min) return bounds;
    }
  }
}
