import { seededRandom } from "@weft/shared/base/random";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EVERYTHING, pickerOf } from "./access";
import { ComputedSet } from "./computed";
import { VersionLedger } from "./table-ledger";
import { WindowLedger } from "./window-ledger";

const setOf = (keys) =>
  new ComputedSet(
    { buckets: ["b"], id: "abcdefgh", prefix: "", folders: 256, count: 0, versions: 0, ...keys },
    { kind: "fixed", bytes: 1 },
    0,
    0,
  );
const nameOf = (object) => `${object.key}@${object.generation}`;
const step = fc.record({
  action: fc.constantFrom("read", "write", "delete", "settle", "settle", "settle"),
  which: fc.nat(),
  outcome: fc.constantFrom("done", "done", "done", "refused", "uncertain"),
});

describe.each([
  ["a window", (count) => new WindowLedger(setOf({ count }), { from: 0, to: count }), true],
  ["a table of versions", (count) => new VersionLedger(setOf({ count, versions: 1 }), { from: 0, to: count }), false],
])("%s", (_, create, startsFull) => {
  test("hands out only objects that exist and are free, and lists exactly those for the audit", () =>
    fc.assert(
      fc.property(
        fc.nat(5),
        fc.constantFrom("uniform", "sequential", "once"),
        fc.array(step, { maxLength: 150, size: "max" }),
        (count, kind, steps) => {
          const ledger = create(count);
          const random = seededRandom(count);
          const source = ledger.source(pickerOf({ kind }, random, EVERYTHING), random);
          const stored = new Set(
            startsFull ? Array.from({ length: count }, (_, index) => nameOf(setOf({}).objectAt(index, 0, 0))) : [],
          );
          const inFlight = [];
          let uncertain = 0;
          const settle = ({ action, object }, outcome) => {
            if (action === "read") return source.wasRead(object);
            uncertain += outcome === "uncertain" ? 1 : 0;
            if (outcome === (action === "write" ? "done" : "refused")) stored.add(nameOf(object));
            return action === "write" ? source.wasWritten(object, outcome, "id") : source.wasDeleted(object, outcome);
          };
          for (const { action, which, outcome } of steps) {
            if (action === "settle") {
              if (inFlight.length > 0) settle(inFlight.splice(which % inFlight.length, 1)[0], outcome);
              continue;
            }
            const object = source[{ read: "toRead", write: "toWrite", delete: "toDelete" }[action]](0);
            if (!object) continue;
            expect(stored.has(nameOf(object))).toBe(action !== "write");
            if (action === "delete") {
              expect(inFlight.map((other) => nameOf(other.object))).not.toContain(nameOf(object));
              stored.delete(nameOf(object));
            }
            inFlight.push({ action, object });
          }
          for (const operation of inFlight) settle(operation, "done");
          expect([...ledger.acknowledged()].map(nameOf).sort()).toEqual([...stored].sort());
          expect(ledger.uncertain).toBe(uncertain);
        },
      ),
    ));
});

test("a window finds its one object among a million failed writes", () => {
  const random = seededRandom(1);
  const source = new WindowLedger(setOf({}), { from: 0, to: 0 }).source(
    pickerOf({ kind: "uniform" }, random, EVERYTHING),
  );
  for (let slot = 0; slot < 1e6; slot++) source.wasWritten(source.toWrite(0), slot === 700_000 ? "done" : "refused");
  expect(source.toRead(0).slot).toBe(700_000);
});

test("a fill's positions map onto the unwritten ranges", () => {
  const set = setOf({
    count: 100,
    unwritten: [
      [2, 5],
      [10, 12],
      [90, 93],
    ],
  });
  expect([set.unwrittenCount, [...set.unwritten({ from: 2, to: 6 })]]).toEqual([8, [4, 10, 11, 90]]);
});

test.each([0.5, 0.99, 1, 2])("Zipf with exponent %d gives each rank its share", (exponent) => {
  const pick = pickerOf({ kind: "zipf", exponent }, seededRandom(1), EVERYTHING);
  const hits = Array(50).fill(0);
  for (let draw = 0; draw < 200_000; draw++) hits[49 - pick(0, 50)]++;
  const total = hits.reduce((sum, _, at) => sum + (at + 1) ** -exponent, 0);
  for (const rank of [1, 2, 3, 10]) expect(hits[rank - 1] / 200_000 / (rank ** -exponent / total)).toBeCloseTo(1, 0.8);
});
