import fc from "fast-check";
import { expect, test } from "vitest";
import { coarsened, sizeOf, Unwritten } from "./unwritten";

const all = Array.from({ length: 60 }, (_, index) => index);
const indicesIn = (ranges) => ranges.flatMap(([from, to]) => all.slice(from, to));

function after(written) {
  const unwritten = new Unwritten([[0, all.length]]);
  for (const index of written) unwritten.remove(index);
  return unwritten.ranges;
}

test("holds exactly the indices that were not written, whatever their order", () =>
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.nat(70), fc.constant(Number.NaN)), { maxLength: 150, size: "max" }), (written) => {
      const left = all.filter((index) => !written.includes(index));
      expect(indicesIn(after(written))).toEqual(left);
      expect(sizeOf(after(written))).toBe(left.length);
    }),
  ));

test("fewer ranges still cover every unwritten index", () =>
  fc.assert(
    fc.property(
      fc.array(fc.nat(59), { maxLength: 60, size: "max" }),
      fc.integer({ min: 1, max: 8 }),
      (written, limit) => {
        const ranges = coarsened(after(written), limit);
        expect(ranges.length).toBe(Math.min(limit, after(written).length));
        expect(indicesIn(ranges)).toEqual(expect.arrayContaining(indicesIn(after(written))));
      },
    ),
  ));

test("closes the smallest gaps first", () => {
  expect(coarsened(after([1, 10, 11, 12, 30, 31]), 2).flat()).toEqual([0, 10, 13, 60]);
});
