import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { climb, searchRate } from "./search";

async function stepsOf(first, max, throughput) {
  const steps = [];
  const end = await climb(first, max, async (concurrency) => throughput(concurrency, steps.push(concurrency)));
  return { steps, end };
}

describe("the climb", () => {
  test("grows by half, and samples the step that fails to gain twice", async () => {
    const result = await stepsOf(1, 1000, (concurrency) => Math.min(concurrency, 8));
    expect(result).toEqual({ steps: [1, 2, 3, 5, 8, 12, 12], end: "levelled" });
  });

  test("goes on past one slow sample", async () => {
    const { steps } = await stepsOf(4, 1000, (concurrency, sample) => (sample === 2 ? 1 : Math.min(concurrency, 9)));
    expect(steps).toEqual([4, 6, 6, 9, 14, 14]);
  });

  test.each([
    [1.024, [4, 6, 6]],
    [1.026, [4, 6, 9, 9]],
  ])("takes 2.5%% as the least gain: %f", async (gain, expected) => {
    expect((await stepsOf(4, 1000, (concurrency) => (concurrency === 4 ? 100 : 100 * gain))).steps).toEqual(expected);
  });

  test("says when the limit ended it, and ends when nothing succeeds", async () => {
    expect(await stepsOf(4, 10, (concurrency) => concurrency)).toEqual({ steps: [4, 6, 9], end: "limit" });
    expect((await stepsOf(4, 1000, () => 0)).steps).toEqual([4, 4]);
  });
});

describe("the rate search", () => {
  const range = { first: 1000, min: 1, max: 4000 };

  test("brackets any capacity within 5%", () =>
    fc.assert(
      fc.asyncProperty(fc.double({ min: 2, max: 3000, noNaN: true }), async (capacity) => {
        const { met, missed } = await searchRate(range, async (rate) => rate <= capacity);
        expect(met).toBeLessThanOrEqual(capacity);
        expect(missed).toBeGreaterThan(capacity);
        expect(missed / met).toBeLessThanOrEqual(1.05);
      }),
    ));

  test.each([1, 2, 3, 4, 5, 6, 7])("is not moved by a fluke in sample %i", async (fluke) => {
    let samples = 0;
    const { met } = await searchRate(range, async (rate) => ++samples !== fluke && rate <= 700);
    expect(met).toBeGreaterThan(700 / 1.05);
  });

  test("ends with one bound when no rate meets or misses", async () => {
    expect(await searchRate(range, async () => false)).toEqual({ missed: 1000 / 512 });
    expect(await searchRate(range, async () => true)).toEqual({ met: 1000 * 1.25 ** 6 });
  });
});
