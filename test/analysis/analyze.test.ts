import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { reportOf, runWeft, scratchDirectory } from "../support/weft";
import { offBy } from "./runs";

const sample = (name) => fileURLToPath(new URL(`../fixtures/warp/${name}`, import.meta.url));
const EXPECTED = JSON.parse(readFileSync(sample("expected.json"), "utf8"));
const MIXED = sample("mixed-4hosts.csv.zst");

describe.concurrent("weft analyze", () => {
  test("gives the known figures of warp's files, and finds the one outage among them", async () => {
    const reports = await reportOf(["analyze", ...Object.keys(EXPECTED).map(sample)]);
    for (const [at, [name, operations]] of Object.entries(EXPECTED).entries()) {
      expect(Object.keys(reports[at].operations)).toEqual(Object.keys(operations));
      for (const [op, { latencyMs, warpFullObjectsPerSec, ...counts }] of Object.entries(operations)) {
        const figures = reports[at].operations[op];
        expect(figures).toMatchObject(counts);
        for (const [key, ms] of Object.entries(latencyMs)) expect(offBy(figures.latencyMs[key], ms)).toBeLessThan(0.01);
        if (warpFullObjectsPerSec) expect(offBy(figures.objectsPerSec, warpFullObjectsPerSec)).toBeLessThan(0.01);
      }
      const outage = {
        kind: "stall",
        errorsByClass: { "connection refused": 16 },
        errorsByHost: { "http://10.77.0.4:9000": 16 },
      };
      expect(reports[at].incidents).toMatchObject(name.includes("killed") ? [outage] : []);
    }
  });

  test("filters by op and host without moving the window", async () => {
    const whole = await reportOf(["analyze", MIXED, "--full"]);
    const { operations, total } = await reportOf([
      "analyze",
      MIXED,
      "--analyze.op",
      "get",
      "--analyze.host",
      "10.77.0.2:9000",
    ]);
    const part = whole.hosts[1].operations.GET;
    expect([Object.keys(operations), total.requests, total.window]).toEqual([
      ["GET"],
      part.requests,
      whole.total.window,
    ]);
    expect(offBy(total.objectsPerSec, part.objectsPerSec)).toBeLessThan(0.005);
  });

  test("says so when a filter leaves nothing", async () => {
    const { status, stdout } = await runWeft(["analyze", MIXED, "--analyze.op", "LIST"]);
    expect([status, stdout]).toEqual([3, expect.stringContaining("No measured request is left")]);
  });

  test("takes rows by offset and limit, and skips time", async () => {
    expect((await reportOf(["analyze", MIXED, "--analyze.offset", 4000, "--analyze.limit", 200])).total.requests).toBe(
      200,
    );
    const { total } = await reportOf(["analyze", MIXED, "--analyze.skip", "4s"]);
    expect(Math.abs(total.measuredMs - 8000)).toBeLessThan(50);
  });

  test("writes segments that agree with the timeline", async () => {
    const out = join(scratchDirectory(), "segments.tsv");
    const flags = ["--analyze.out", out, "--analyze.dur", "2s", "--analyze.v"];
    const { timeline } = (await reportOf(["analyze", sample("put-node-killed.csv.zst"), ...flags])).total;
    const [header, ...lines] = readFileSync(out, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
    const rows = lines
      .filter(([index]) => index !== "index")
      .map((line) => Object.fromEntries(header.map((name, at) => [name, line[at]])));
    const overall = rows.filter(({ host }) => host === "");
    expect([header.length, timeline.segmentMs, rows.length]).toEqual([17, 2000, 5 * timeline.errors.length]);
    expect(overall.map((row) => Number(row.errors))).toEqual(timeline.errors);
    for (const [at, row] of overall.entries())
      expect(Number(row.objs_per_sec)).toBeCloseTo(timeline.objectsPerSec[at], 3);
    expect(overall[0].start_time).toBe("2026-12-25 11:28:25 +0000 UTC");
  });

  test("prints warp's document, whose sums divide to the true rates", async () => {
    const { operations } = await reportOf(["analyze", MIXED]);
    const document = JSON.parse((await runWeft(["analyze", MIXED, "--json"])).stdout);
    const { throughput, requests_by_client, ...totals } = document.by_op_type.GET;
    expect([document.v, document.final, document.total.total_requests, Object.keys(document.by_host).length]).toEqual([
      2,
      true,
      4272,
      4,
    ]);
    expect(totals).toMatchObject({ total_requests: 1916, total_bytes: 125_566_976, concurrency: 8, clients: ["aB3x"] });
    expect(
      offBy((1000 * throughput.bytes) / throughput.measure_duration_millis, operations.GET.bytesPerSec),
    ).toBeLessThan(1e-12);
    expect(offBy(requests_by_client.aB3x[0].single_sized_requests.dur_99_millis, 44.756)).toBeLessThan(0.01);
  });

  test("exits with 3 for a cut file, and with 4 if a threshold fails too", async () => {
    const cut = join(scratchDirectory(), "cut.csv.zst");
    writeFileSync(cut, readFileSync(MIXED).subarray(0, -20_000));
    const partial = await runWeft(["analyze", cut, "--threshold", "GET.p99<1s"]);
    expect([partial.status, partial.stdout]).toEqual([
      3,
      expect.stringMatching(/PARTIAL RUN.*NOT PROVEN: GET.p99<1s/s),
    ]);
    const failed = await runWeft(["analyze", cut, "--threshold", "GET.p99<1ms"]);
    expect([failed.status, failed.stdout]).toEqual([4, expect.stringContaining("FAILED: GET.p99<1ms")]);
  });

  test.each([
    [[], /Name a run file/],
    [[MIXED, "--json", "--format", "csv"], /only one of them/],
    [[MIXED, "--threshold", "p99<fast"], /not a duration/],
  ])("refuses bad usage (%#)", async (args, message) => {
    expect(await runWeft(["analyze", ...args])).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });
});

test("names lines that end in CR alone as the cause", async () => {
  const input =
    "idx\tthread\top\tbytes\tfile\terror\tstart\tend\r0\t0\tGET\t1\ta\t\t2026-01-01T00:00:00Z\t2026-01-01T00:00:01Z\r";
  const { status, stderr } = await runWeft(["analyze", "-"], { input });
  expect([status, stderr]).toEqual([2, expect.stringContaining("lines that end in CR alone")]);
});
