import fc from "fast-check";
import { expect, test } from "vitest";
import { Phase } from "../../packages/shared/src/records/batch";
import { ErrorClass } from "../../packages/shared/src/records/error-classes";
import { summaryOf, windowNote } from "./runs";

const mostly = (usual, ...others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 3 }, fc.constantFrom(usual, ...others));

const row = fc.record({
  startNs: fc.nat(4000).map((ms) => ms * 1_000_003),
  durationNs: fc.oneof(fc.nat(3e6), fc.nat(2e9)),
  firstByteNs: mostly(-1, 0, 250_000),
  lastByteNs: mostly(-1, 0, 900_000),
  delayNs: mostly(-1, 0, 7e6),
  bytes: fc.constantFrom(0, 1, 4096, 4097, 1e7, 6e9),
  objects: mostly(1, 0, 100),
  thread: fc.nat(3),
  attempt: mostly(1, 2),
  resends: mostly(0, 1),
  key: fc.constantFrom("", "a", "b", "folder/é"),
  bucket: mostly("bench", "other"),
  op: fc.constantFrom("GET", "STAT", "PUT"),
  client: fc.constantFrom("agent-1", "agent-2", "agent-3"),
  endpoint: fc.constantFrom("http://a:9000", "http://b:9000", "http://c:9000"),
  errorClass: mostly("", "503 SlowDown", ErrorClass.notInDataset, ErrorClass.corrupt),
  stage: mostly(0, 1),
  group: mostly(0, 1),
  phase: mostly(Phase.measured, Phase.warmup, Phase.prepare, Phase.audit),
});

const options = fc.record({
  op: mostly(undefined, "GET"),
  host: mostly(undefined, "b"),
  skipMs: fc.constantFrom(undefined, 700),
  offset: mostly(undefined, 9),
  limit: mostly(undefined, 40),
  byBitLength: fc.boolean(),
  segmentTable: mostly(undefined, "total", "hosts"),
});

const run = fc.record({
  windows: fc.constantFrom([], [windowNote(500, 3000)]),
  rows: fc.array(row, { minLength: 1, maxLength: 150, size: "max" }),
  options,
});

function figuresOf({ windows, rows, options }, batchRows) {
  const summary = summaryOf([...windows, rows], { options, batchRows });
  return { ...summary, unfiltered: summary.unfiltered?.(), segmentBlocks: summary.segmentBlocks?.() };
}

test("any rows give the same summary in batches of any size as one by one", () =>
  fc.assert(
    fc.property(run, fc.integer({ min: 2, max: 150 }), (run, batchRows) => {
      expect(figuresOf(run, batchRows)).toEqual(figuresOf(run, 1));
    }),
    // Each case makes dozens of cells.
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 5) },
  ));
