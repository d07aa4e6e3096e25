import { describe, expect, test } from "vitest";
import { RENDERERS } from "../../packages/coordinator/src/present/formats";
import { csvTable, markdownTable } from "../../packages/coordinator/src/present/page/tables";
import { exitStatusOf } from "../../packages/coordinator/src/results/checks/checks";
import { warpDocument } from "../../packages/coordinator/src/results/warp-json/from-summary";
import { Phase } from "../../packages/shared/src/records/batch";
import { closedLoop, codesOf, failure, request, summaryOf, windowNote } from "./runs";

/** The fields that JSON would print as null for being no finite number. */
function unsoundIn(document) {
  const fields = [];
  JSON.stringify(document, (field, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) fields.push(field);
    return value;
  });
  return fields;
}

describe.each([
  ["no request", [], "no-requests", 3],
  ["one request", [request(5, 10)], "short-run", 0],
  ["one request that took no time", [request(5, 0)], "short-run", 0],
  ["three requests", [request(5, 10), request(15, 20, { op: "PUT" }), request(35, 30, { thread: 1 })], "short-run", 0],
  ["only failures", [request(5, 10, failure()), request(15, 10, failure("timeout"))], "no-successes", 4],
])("a run of %s", (_, rows, code, status) => {
  test.each([
    ["timed", [windowNote(0, 1000)], {}],
    ["bound by count", [], {}],
    ["of warp's", [], { format: 0, plan: undefined }],
  ])("%s gives valid output in every format", (_, notes, run) => {
    const summary = summaryOf([...notes, rows], { run });
    expect([codesOf(summary), exitStatusOf(summary), summary.total.requests]).toEqual([[code], status, rows.length]);
    expect(unsoundIn([summary, warpDocument(summary)])).toEqual([]);
    for (const { render } of Object.values(RENDERERS))
      expect(render([summary], true)).not.toMatch(/NaN|Infinity|undefined/);
  });
});

test("rows that fill only a moment of a long window are summarised", () => {
  const { total, incidents } = summaryOf([windowNote(0, 86_400_000), Array.from({ length: 500 }, () => request(0, 1))]);
  expect([total.objectsPerSec, incidents]).toEqual([500 / 86_400, []]);
});

test("a prepare counts as success only in a run that is not meant to measure", () => {
  const prepare = { phase: "prepare", groups: [{}] };
  const outcome = (stages) => {
    const summary = summaryOf([[{ op: "PREPARE", phase: Phase.prepare }]], { run: { plan: { stages } } });
    return [exitStatusOf(summary), codesOf(summary)];
  };
  expect(outcome([prepare])).toEqual([0, []]);
  expect(outcome([prepare, { phase: "measured", groups: [{}] }])).toEqual([3, ["no-requests"]]);
});

describe("the text report", () => {
  const load = (opOf) =>
    closedLoop(4, 0, 10_000, (_, thread) => ({ ms: 100, bytes: 2 ** 20, firstByteNs: 20e6, op: opOf(thread) }));
  const linesOf = (rows) => RENDERERS.text.render([summaryOf([windowNote(0, 10_000), rows])], false).split("\n");

  test("keeps warp's lines for one operation", () => {
    expect(linesOf(load(() => "GET"))).toEqual(
      expect.arrayContaining([
        "Report: GET. Concurrency: 4. Ran: 10s",
        " * Average: 40.00 MiB/s, 40.00 obj/s",
        " * Reqs: Avg: 100.0ms, 50%: 100.0ms, 90%: 100.0ms, 99%: 100.0ms, Fastest: 100.0ms, Slowest: 100.0ms, StdDev: 0.0ms, 99.9%: 100.0ms",
        " * TTFB: Avg: 20.0ms, Best: 20.0ms, 25th: 20.0ms, Median: 20.0ms, 75th: 20.0ms, 90th: 20.0ms, 99th: 20.0ms, Worst: 20.0ms StdDev: 0.0ms",
        "Throughput, split into 10 x 1s:",
        " * 50% Median: 40.00MiB/s, 40.00 obj/s",
      ]),
    );
  });

  test("keeps warp's lines for a mix", () => {
    expect(linesOf(load((thread) => (thread ? "GET" : "PUT")))).toEqual(
      expect.arrayContaining([
        "Operation: GET, 75%, Concurrency: 4, Ran 10s.",
        " * Throughput: 30.00 MiB/s, 30.00 obj/s",
        "Cluster Total: 40.00 MiB/s, 40.00 obj/s over 10s.",
      ]),
    );
  });

  test("lets no control code or forged line through", () => {
    const text = "\u001b[2J\nCluster Total: 1";
    const named = { op: text, key: text, endpoint: text, client: text };
    const rows = [named, { ...named, errorClass: text, error: text, requestId: text }];
    const notes = [
      { type: "event", atMs: 0, code: text, message: text },
      { type: "warning", code: text, message: text },
    ];
    const report = RENDERERS.text.render(
      [summaryOf([rows, ...notes], { run: { labels: { [text]: text }, commandLine: text } })],
      true,
    );
    expect(report).not.toContain("\u001b");
    expect(report).not.toMatch(/^Cluster Total/m);
  });
});

describe("tables", () => {
  test("have a row for each run and operation, with every run's labels and settings", () => {
    const first = summaryOf([[{}, { op: "PUT" }]], {
      run: { labels: { rack: "a" }, settings: { "obj.size": "1KiB" } },
    });
    const second = summaryOf([[{}]], { run: { labels: { disk: "nvme" } } });
    const [header, ...rows] = RENDERERS.csv
      .render([first, second])
      .split("\n")
      .map((line) => line.split(","));
    const column = (name) => rows.map((row) => row[header.indexOf(name)]);
    expect(["op", "p50_ms", "label.rack", "label.disk", "setting.obj.size"].map(column)).toEqual([
      ["GET", "PUT", "GET"],
      ["10", "10", "10"],
      ["a", "a", ""],
      ["", "", "nvme"],
      ["1KiB", "1KiB", ""],
    ]);
  });

  test("keep text as text", () => {
    expect(csvTable(["@a", "b", "c", "d"], [["=1+1", ' -2,"x"', -2, "a\nb"]])).toBe(
      `'@a,b,c,d\n'=1+1,"' -2,""x""",-2,a\\u000ab`,
    );
    expect(markdownTable(["a"], [["<b>|[x](y)"]])).toBe("| a |\n| --- |\n| \\<b\\>\\|\\[x\\](y) |");
  });
});

test("warp's document gives the requests by the bit length of their size", () => {
  const rows = [65_535, 65_536, 131_071, 2 ** 32, 0].map((bytes, at) => request(at * 200, 200, { bytes }));
  const { by_obj_log_2_size: bySize } = warpDocument(summaryOf([rows], { options: { byBitLength: true } }));
  expect(Object.keys(bySize)).toEqual(["16", "17", "33"]);
  expect(bySize[17]).toMatchObject({ total_requests: 2, total_bytes: 196_607, throughput: { objects: 2 } });
});
