import { expect, test } from "vitest";
import { coefficientOfVariation, mean, standardDeviation } from "./sample";
import { confidenceInterval, holmAdjusted, tQuantile, welchTest } from "./student";

test("mean, deviation and variation", () => {
  const values = [2, 4, 4, 4, 5, 5, 7, 9];
  expect(mean(values)).toBe(5);
  expect(standardDeviation(values)).toBeCloseTo(Math.sqrt(32 / 7), 12);
  expect(coefficientOfVariation(values)).toBeCloseTo(Math.sqrt(32 / 7) / 5, 12);
  expect([mean([]), standardDeviation([3]), coefficientOfVariation([0, 0])]).toEqual([0, 0, 0]);
});

test.each([
  [0.975, 1, 12.706],
  [0.975, 2, 4.303],
  [0.975, 4, 2.776],
  [0.995, 10, 3.169],
  [0.025, 30, -2.042],
])("t's %f quantile with %i degrees of freedom is %f", (probability, degrees, t) => {
  expect(tQuantile(probability, degrees)).toBeCloseTo(t, 3);
});

test("an interval needs two values", () => {
  expect(confidenceInterval([5])).toBeUndefined();
  expect(confidenceInterval([9, 10, 11]).halfWidth).toBeCloseTo(4.303 / Math.sqrt(3), 3);
});

test("Welch's test agrees with the closed form for two degrees of freedom", () => {
  const t = 10 / Math.SQRT2;
  expect(welchTest([9, 11], [19, 21])).toMatchObject({
    difference: 10,
    degreesOfFreedom: 2,
    p: expect.closeTo(1 - t / Math.sqrt(2 + t * t), 6),
  });
});

test("samples without spread differ only if their values do", () => {
  expect([welchTest([1, 1], [1, 1]).p, welchTest([1, 1], [2, 2]).p, welchTest([1], [2, 3])]).toEqual([1, 0, undefined]);
});

test("Holm's adjustment steps down and never reorders", () => {
  const adjusted = holmAdjusted([0.04, 0.01, 0.03, 0.005, 0.9]);
  expect(adjusted).toEqual([0.09, 0.04, 0.09, 0.025, 0.9].map((p) => expect.closeTo(p, 12)));
});
