import fc from "fast-check";
import { expect, test } from "vitest";
import { indexOfKey, namerOf, ownedPrefixes } from "./object-keys";
import { meanSize, sizeAt } from "./object-sizes";
import { lengthOf, portion, share } from "./share";

const naming = fc.record({
  id: fc.constant("abcdefgh1234"),
  prefix: fc.string(),
  folders: fc.nat(5000),
  buckets: fc.constantFrom(["a"], ["a", "b", "c"]),
});

test("the id and prefix alone find every key, and the key gives back its index", () =>
  fc.assert(
    fc.property(naming, fc.maxSafeNat(), (naming, index) => {
      const key = namerOf(naming)(index);
      const found = (id) => ownedPrefixes(id, naming.prefix).filter((start) => key.startsWith(start)).length;
      expect([found(naming.id), found("abcdefgh123"), indexOfKey(key)]).toEqual([1, 0, index]);
    }),
  ));

test("keys keep the names that stored data sets have", () => {
  const set = { id: "abcdefgh1234", prefix: "p", buckets: ["a"] };
  expect([256, 1000, 0].map((folders) => namerOf({ ...set, folders })(257))).toEqual([
    "p/9d-abcdefgh1234/257.rnd",
    "p/9d-abcdefgh1234/1/257.rnd",
    "p/abcdefgh1234.257.rnd",
  ]);
});

test("random sizes average 0.179 of the largest, as warp's do", () => {
  expect(meanSize({ kind: "logarithmic", min: 0, max: 10 * 2 ** 20 }) / (10 * 2 ** 20)).toBeCloseTo(0.179, 2);
});

test("a size stays within its law's bounds", () =>
  fc.assert(
    fc.property(
      fc.nat(1e6),
      fc.integer({ min: 2, max: 1e9 }),
      fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true }),
      (min, more, unit) => {
        const max = min + more;
        for (const law of [
          { kind: "logarithmic", min, max },
          { kind: "ranges", ranges: [{ min, max, weight: 3 }], unitBytes: 1 },
        ]) {
          expect(sizeAt(law, unit)).toSatisfy((size) => size >= min && size <= max && Number.isInteger(size));
        }
      },
    ),
  ));

test("workers' portions add up to the total", () =>
  fc.assert(
    fc.property(
      fc.maxSafeNat(),
      fc.integer({ min: 1, max: 5000 }),
      fc.integer({ min: 1, max: 40 }),
      (total, workers, agents) => {
        const parts = Array.from({ length: agents }, (_, agent) =>
          portion(total, share(workers, agents, agent), workers),
        );
        expect(parts.reduce((sum, part) => sum + lengthOf(part), 0)).toBe(total);
      },
    ),
  ));
