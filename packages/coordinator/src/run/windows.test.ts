import { expect, test } from "vitest";
import { WindowBook, windowsCutAt, windowsEndedByLimit, windowsOf } from "./windows";

const groups = [
  { warmupMs: 1000, stop: { durationMs: 5000 } },
  { warmupMs: 0, stop: { count: 5 } },
];
const windows = windowsOf({ groups }, 1, 200);
const spans = (list) => list.map(({ startMs, endMs }) => [startMs, endMs]);

test("a window leaves out the warm-up, and has an end only if its group is timed", () => {
  expect(spans(windows)).toEqual([
    [1200, 6200],
    [200, undefined],
  ]);
});

test.each([
  [500, [[1200, 1200]]],
  [3000, [[1200, 3000]]],
  [7000, []],
])("a stop at %i ms replaces %j", (stopMs, replaced) => {
  expect(spans(windowsCutAt(windows, stopMs))).toEqual(replaced);
});

test.each([
  [["limit", "idle"], [[1200, undefined]]],
  [["limit", "time"], []],
  [[], []],
])("agents that ended by %j replace %j", (ends, replaced) => {
  const outcomes = ends.map((endedBy) => [{ endedBy }, { endedBy }]);
  expect(spans(windowsEndedByLimit(windows, outcomes))).toEqual(replaced);
});

test("a run ends no sooner than its windows in force", () => {
  const book = new WindowBook();
  for (const window of windows) book.note(window);
  expect([book.endNote(5300).atMs, book.endNote(6400).atMs]).toEqual([6200, 6400]);
  book.note(windowsCutAt(windows, 3000)[0]);
  expect(book.endNote(3100).atMs).toBe(3100);
});
