import fc from "fast-check";
import { expect, test } from "vitest";
import { Grouper, Selection } from "./selection";

const grouper = new Grouper();

function groupsOf(keys, from = 0) {
  const groups = [];
  grouper.each(Selection.range(from, keys.length), Uint16Array.from(keys), (key, { indices, from, to }) =>
    groups.push([key, [...indices.subarray(from, to)]]),
  );
  return groups;
}

test("each row is in its key's group, and rows and groups keep their order", () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom(0, 1, 7, 65_535), { minLength: 2 }), fc.nat(2), (keys, from) => {
      const expected = new Map();
      for (let row = from; row < keys.length; row++) expected.set(keys[row], [...(expected.get(keys[row]) ?? []), row]);
      expect(groupsOf(keys, from)).toEqual([...expected]);
    }),
  ));

test("a visit that throws leaves nothing behind for the next selection", () => {
  const refuse = () => {
    throw new Error("refused");
  };
  expect(() => grouper.each(Selection.range(0, 3), Uint16Array.of(1, 2, 1), refuse)).toThrow("refused");
  expect(groupsOf([2, 1, 2])).toEqual([
    [2, [0, 2]],
    [1, [1]],
  ]);
});
