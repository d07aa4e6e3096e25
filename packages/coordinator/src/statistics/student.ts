import jStat from "jstat";
import { mean, variance } from "./sample";

/** The value below which Student's t falls with this probability. */
export const tQuantile = (probability: number, degreesOfFreedom: number): number =>
  jStat.studentt.inv(probability, degreesOfFreedom);

export interface Interval {
  low: number;
  high: number;
  halfWidth: number;
}

function intervalAround(centre: number, standardError: number, degreesOfFreedom: number, confidence: number): Interval {
  const halfWidth = tQuantile((1 + confidence) / 2, degreesOfFreedom) * standardError;
  return { low: centre - halfWidth, high: centre + halfWidth, halfWidth };
}

/** Where the true mean lies. Fewer than two values say nothing about that. */
export function confidenceInterval(values: readonly number[], confidence = 0.95): Interval | undefined {
  if (values.length < 2) return undefined;
  return intervalAround(mean(values), Math.sqrt(variance(values) / values.length), values.length - 1, confidence);
}

export interface MeanDifference {
  /** The second mean less the first. */
  difference: number;
  interval: Interval;
  degreesOfFreedom: number;
  /** The two-sided chance of a difference this large between samples with one true mean. */
  p: number;
}

/** Welch's t-test, which does not assume equal variances. It needs two values a side. */
export function welchTest(
  first: readonly number[],
  second: readonly number[],
  confidence = 0.95,
): MeanDifference | undefined {
  if (first.length < 2 || second.length < 2) return undefined;
  const difference = mean(second) - mean(first);
  const [a, b] = [variance(first) / first.length, variance(second) / second.length];
  const standardError = Math.sqrt(a + b);
  const fewest = Math.min(first.length, second.length);
  // The estimated degrees of freedom run high when a side has few values and the other has many more: two against ten
  // would be called different twice as often as they should. The bound that always holds takes their place there.
  const trustEstimate = standardError > 0 && (fewest >= 5 || first.length === second.length);
  const degreesOfFreedom = trustEstimate
    ? (a + b) ** 2 / (a ** 2 / (first.length - 1) + b ** 2 / (second.length - 1))
    : fewest - 1;
  const p =
    standardError > 0
      ? 2 * jStat.studentt.cdf(-Math.abs(difference) / standardError, degreesOfFreedom)
      : Number(difference === 0);
  const interval = intervalAround(difference, standardError, degreesOfFreedom, confidence);
  return { difference, interval, degreesOfFreedom, p };
}
