import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Aggregator } from "../../packages/coordinator/src/results/aggregator";
import { exitStatusOf } from "../../packages/coordinator/src/results/checks/checks";
import { seededRandom } from "../../packages/shared/src/base/random";
import { Phase } from "../../packages/shared/src/records/batch";
import { runNote } from "../runfile/records";
import {
  closedLoop,
  codesOf,
  END,
  exactRate,
  failure,
  feed,
  offBy,
  request,
  sharedRate,
  summaryOf,
  windowNote,
} from "./runs";

function busyRun(fromMs, untilMs, meanMs, seed = 1) {
  const random = seededRandom(seed);
  return closedLoop(6, fromMs, untilMs, (_, thread) => ({
    ms: meanMs * (0.2 + 1.6 * random()),
    op: random() < 0.7 ? "GET" : "PUT",
    key: `key-${Math.floor(random() * 300)}`,
    bytes: Math.floor(2 ** (8 + 12 * random())),
    firstByteNs: Math.round(meanMs * 2e5 * random()),
    client: `agent-${thread % 3}`,
    endpoint: `http://s3-${Math.floor(random() * 4)}.example:9000`,
    ...(random() < 0.02 && failure()),
  }));
}

describe("latency", () => {
  test("percentiles are over the pooled requests of all agents", () => {
    const fast = Array.from({ length: 9900 }, (_, at) => request(at * 10, 10));
    const slow = Array.from({ length: 100 }, (_, at) => request(at * 1000, 1000, { client: "agent-2", thread: 1 }));
    expect(summaryOf([fast, slow]).total.latencyMs).toMatchObject({
      mean: 19.9,
      p50: 10,
      p99: 10,
      p999: 1000,
      max: 1000,
    });
  });

  test("every percentile is within 1% of the nearest rank, for operations and for hosts", () => {
    const durations = fc.array(
      fc.double({ min: 3, max: 12, noNaN: true }).map((power) => Math.round(10 ** power)),
      { minLength: 1, size: "large" },
    );
    const property = fc.property(durations, (nanoseconds) => {
      const { total, hosts } = summaryOf([nanoseconds.map((durationNs) => ({ durationNs }))]);
      const sorted = nanoseconds.toSorted((a, b) => a - b);
      for (const [name, perMille] of Object.entries({ p25: 250, p50: 500, p90: 900, p99: 990, p999: 999, max: 1000 })) {
        const exact = sorted[Math.ceil((perMille * sorted.length) / 1000) - 1] / 1e6;
        expect(offBy(total.latencyMs[name], exact)).toBeLessThan(0.01);
        expect(offBy(hosts[0].latencyMs[name], exact)).toBeLessThan(0.01);
      }
    });
    fc.assert(property, { numRuns: 40 });
  });

  test("failures are timed apart and move nothing", () => {
    const { total } = summaryOf([
      [request(0, 10), request(0, 1000, { ...failure(), bytes: 999, requestId: "R1", key: "k" })],
    ]);
    expect(total).toMatchObject({
      requests: 2,
      errors: 1,
      objects: 1,
      bytes: 1024,
      objectsPerSec: 1,
      bytesPerSec: 1024,
    });
    expect([total.latencyMs.max, total.errorLatencyMs.min]).toEqual([10, 1000]);
    expect(total.firstErrors).toMatchObject([
      { class: "503 SlowDown", message: "Slow down", requestId: "R1", key: "k" },
    ]);
  });

  test("under an arrival rate latency counts from the planned start, with service time beside it", () => {
    const unmade = { type: "unmade", agent: "agent-1", stage: 0, group: 0, count: 2 };
    const summary = summaryOf([[request(500, 10, { delayNs: 490e6 })], unmade, unmade]);
    expect(summary.operations.GET).toMatchObject({ latencyMs: { p50: 500 }, serviceMs: { p50: 10 }, unmade: 4 });
    expect(codesOf(summary)).toContain("arrivals-unmade");
  });

  test("TTFB is the wait for a download's first byte, or for the reply to an upload's last", () => {
    const { GET, PUT, STAT } = summaryOf([
      [
        request(0, 10, { firstByteNs: 3e6 }),
        request(0, 10, { op: "PUT", lastByteNs: 6e6 }),
        request(0, 10, { op: "STAT" }),
      ],
    ]).operations;
    expect([GET.ttfbMs.p50, PUT.ttfbMs.p50, STAT.ttfbMs]).toEqual([3, 4, undefined]);
  });

  test("size bands are disjoint and hold every success", () => {
    const sizes = [1023, 1024, 10_239, 10_240, 0, 2 ** 30];
    const { sizeBands } = summaryOf([sizes.map((bytes) => ({ bytes }))]).operations.GET;
    expect(sizeBands.map(({ minBytes, maxBytes, requests }) => [minBytes, maxBytes, requests])).toEqual([
      [0, 1, 1],
      [100, 1024, 1],
      [1024, 10_240, 2],
      [10_240, 102_400, 1],
      [2 ** 30, 10 * 2 ** 30, 1],
    ]);
    expect(summaryOf([[{}, {}]]).operations.GET.sizeBands).toBeUndefined();
  });
});

describe.each([
  ["20 ms", 20],
  ["a minute", 60_000],
  ["three days", 3 * 86_400_000],
])("rates over a run of %s", (_, lengthMs) => {
  const startMs = 1234.567;
  const endMs = startMs + lengthMs;
  const stopMs = startMs + 0.777 * lengthMs;
  const rows = busyRun(startMs - lengthMs / 10, endMs, lengthMs / 200).map((row) => ({
    ...row,
    phase: row.startNs < startMs * 1e6 ? Phase.warmup : Phase.measured,
  }));
  const stopped = rows.filter((row) => row.startNs < stopMs * 1e6);
  const endsBefore = (row) => row.startNs + row.durationNs < stopMs * 1e6;

  test("are exact for a deadline, with warm-up in the rates and out of the counts", () => {
    const { total, operations, hosts } = summaryOf([windowNote(startMs, endMs), rows]);
    expect(total.requests).toBe(rows.filter((row) => row.phase === Phase.measured).length);
    expect(offBy(total.objectsPerSec, exactRate(rows, startMs, endMs))).toBeLessThan(1e-9);
    const puts = rows.filter((row) => row.op === "PUT");
    expect(
      offBy(
        operations.PUT.bytesPerSec,
        exactRate(puts, startMs, endMs, (row) => row.bytes),
      ),
    ).toBeLessThan(1e-9);
    const onHost = rows.filter((row) => row.endpoint === hosts[2].name);
    expect(offBy(hosts[2].objectsPerSec, sharedRate(onHost, startMs, endMs))).toBeLessThan(1e-3);
  });

  test("are exact for an early stop that is noted when it happens", () => {
    const items = [stopped.filter(endsBefore), windowNote(startMs, stopMs), stopped.filter((row) => !endsBefore(row))];
    const { total } = summaryOf([windowNote(startMs, endMs), ...items]);
    expect(offBy(total.objectsPerSec, exactRate(stopped, startMs, stopMs))).toBeLessThan(1e-9);
  });

  test("are within 0.05% when the window is learned after the last row, and the parts still add up", () => {
    const { total, hosts, agents } = summaryOf([rows, windowNote(startMs, stopMs)]);
    expect(offBy(total.objectsPerSec, exactRate(rows, startMs, stopMs))).toBeLessThan(5e-4);
    for (const parts of [hosts, agents]) {
      for (const name of ["requests", "errors", "objects", "bytes", "objectsPerSec", "bytesPerSec"]) {
        expect(
          offBy(
            parts.reduce((sum, part) => sum + part[name], 0),
            total[name],
          ),
        ).toBeLessThan(1e-12);
      }
    }
  });

  test("end at the last record of a cut file", () => {
    const kept = rows.filter(endsBefore);
    const lastMs = (kept.at(-1).startNs + kept.at(-1).durationNs) / 1e6;
    const summary = feed(new Aggregator(), [runNote(), windowNote(startMs, endMs), kept]).summary("cut");
    expect([summary.complete, summary.total.window.endMs, exitStatusOf(summary)]).toEqual([false, lastMs, 3]);
    expect(offBy(summary.total.objectsPerSec, exactRate(kept, startMs, lastMs))).toBeLessThan(1e-9);
  });

  test("are exact in each segment of the timeline, up to the most that ended in one", () => {
    const { timeline } = summaryOf([windowNote(startMs, endMs), rows]).total;
    expect(timeline.objectsPerSec.length).toBeGreaterThanOrEqual(3);
    expect(timeline.objectsPerSec.length).toBeLessThanOrEqual(2000);
    const ended = new Map();
    for (const row of rows.filter(({ errorClass }) => !errorClass)) {
      const at = Math.floor(((row.startNs + row.durationNs) / 1e6 - timeline.startMs) / timeline.segmentMs);
      ended.set(at, (ended.get(at) ?? 0) + (row.objects ?? 1));
    }
    const most = (1000 * Math.max(...ended.values())) / timeline.segmentMs;
    for (const at of [0, 2]) {
      const fromMs = timeline.startMs + at * timeline.segmentMs;
      expect(timeline.objectsPerSec[at]).toBeCloseTo(
        Math.min(most, sharedRate(rows, fromMs, fromMs + timeline.segmentMs)),
        3,
      );
    }
  });
});

describe("a rate is held to what the server provably did", () => {
  const atOnce = (endsMs) => endsMs.map((ms, thread) => request(0, ms, { thread }));

  test.each([
    ["a queue that drains at 10 a second", Array.from({ length: 30 }, (_, at) => 100 * (at + 1)), 10],
    ["transfers that all end just after the deadline", [1250, 1250, 1250, 1250, 1250], 4],
    ["one straggler", [100, 200, 300, 400, 30_000], 4],
  ])("with %s", (_, endsMs, served) => {
    expect(summaryOf([windowNote(0, 1000), atOnce(endsMs)]).total.objectsPerSec).toBeCloseTo(served, 6);
  });

  test.each([
    [20, 200, {}],
    [100, 95, {}],
    [20, 200, { format: 0, plan: undefined }],
  ])("in the total and every segment, when %i a second are served in order to %i workers %j", (rate, workers, run) => {
    const gapMs = 1000 / rate;
    const rows = Array.from({ length: 10 * rate + workers }, (_, at) => {
      const startMs = Math.max(0, (at + 1 - workers) * gapMs);
      return request(startMs, (at + 1) * gapMs - startMs - 0.001, { thread: at % workers });
    });
    const summary = summaryOf([...(run.format === 0 ? [] : [windowNote(0, 10_000)]), rows], {
      run,
      options: { segmentTable: "total" },
    });
    const [{ segments }] = summary.segmentBlocks();
    expect(summary.total.objectsPerSec).toBeCloseTo(rate, 0);
    const most = run.format === 0 ? 1.05 * rate : rate + 1e-3;
    expect(
      Math.max(...summary.total.timeline.objectsPerSec, ...segments.map(({ objects }) => objects)),
    ).toBeLessThanOrEqual(most);
  });

  test("and long transfers that end in bursts keep their even rate", () => {
    const { total } = summaryOf([windowNote(0, 10_000), closedLoop(20, 0, 10_000, () => ({ ms: 3000 }))]);
    for (const rate of [total.objectsPerSec, ...total.timeline.objectsPerSec]) expect(rate).toBeCloseTo(20 / 3, 3);
  });
});

describe("windows", () => {
  test("a run bound by count goes from its first start to its last end", () => {
    const { total } = summaryOf([windowNote(0, 9000), [request(100, 400), request(500, 1600)], windowNote(0)]);
    expect(total).toMatchObject({ window: { startMs: 100, endMs: 2100 }, objectsPerSec: 1 });
  });

  test("a paced run keeps its deadline though it ends at its last arrival", () => {
    const rows = [0, 1, 2, 3].map((second) => request(second * 1000, 10));
    const items = [runNote({ plan: {} }), windowNote(0, 4000), rows, { type: "end", atMs: 3020 }];
    expect(feed(new Aggregator(), items).summary("").total.objectsPerSec).toBe(1);
  });

  test("--analyze.skip makes the start a warm-up", () => {
    const rows = busyRun(0, 10_000, 300);
    const { total } = summaryOf([windowNote(0, 10_000), rows], { options: { skipMs: 2500 } });
    expect(total.requests).toBe(rows.filter((row) => row.startNs >= 2500e6).length);
    expect(offBy(total.objectsPerSec, exactRate(rows, 2500, 10_000))).toBeLessThan(1e-9);
  });

  test("stages and groups have their own, and pauses between them do not dilute the total", () => {
    const load = (stage, group, fromMs, untilMs, op) => [
      windowNote(fromMs, untilMs, { stage, group }),
      closedLoop(2, fromMs, untilMs, () => ({ ms: 20, stage, group, op })),
    ];
    const plan = { stages: [{ name: "one" }, { name: "two", groups: [{ name: "readers" }, { name: "writers" }] }] };
    const items = [
      ...load(0, 0, 0, 2000, "GET"),
      ...load(1, 0, 9000, 13_000, "GET"),
      ...load(1, 1, 9000, 10_000, "PUT"),
    ];
    const { stages, operations, total } = summaryOf(items, { run: { plan } });
    const rates = ({ name, total }) => [name, total.objectsPerSec, total.concurrency];
    expect(stages.map(rates)).toEqual([
      ["one", 100, 2],
      ["two", 125, 4],
    ]);
    expect(stages[1].groups.map(rates)).toEqual([
      ["readers", 100, 2],
      ["writers", 100, 2],
    ]);
    expect([operations.GET.objectsPerSec, total.measuredMs]).toEqual([100, 6000]);
  });

  test("prepare is reported apart", () => {
    const summary = summaryOf([
      [request(0, 500, { op: "PREPARE", phase: Phase.prepare }), request(900, 100, { stage: 1 })],
    ]);
    expect(Object.keys(summary.operations)).toEqual(["GET"]);
    expect([summary.prepare.objectsPerSec, summary.total.objectsPerSec, summary.hosts[0].requests]).toEqual([2, 10, 1]);
  });
});

describe("the state", () => {
  const rows = busyRun(0, 20_000, 40);
  const start = [runNote({ plan: {} }), windowNote(0, 20_000)];
  const whole = feed(new Aggregator(), [...start, rows, END]).summary("");

  test("gives the same summary however the rows are batched, and however often it is asked", () => {
    const asked = feed(new Aggregator(), [...start, rows.slice(0, 777)], 7);
    asked.summary("");
    expect(feed(asked, [rows.slice(777), END], 333).summary("")).toEqual(whole);
  });

  test("counts the threads of 1,024 agents, past 65,536", () => {
    const many = Array.from({ length: 70_000 }, (_, thread) => ({ thread, client: `agent-${thread % 1024}` }));
    const { total, agents } = summaryOf([many]);
    expect([total.concurrency, agents.length, agents[0].concurrency]).toEqual([70_000, 1024, 69]);
  });
});

describe("the working set", () => {
  test("is exact while the keys are few, and takes first access by start time", () => {
    const rows = [
      request(50, 1, { key: "a" }),
      request(0, 90, { key: "a" }),
      request(0, 90, { key: "b" }),
      request(0, 90, { key: "b", bucket: "other" }),
    ];
    expect(summaryOf([rows]).operations.GET.workingSet).toMatchObject({
      objects: 3,
      bytes: 3072,
      readsPerObject: 4 / 3,
      estimated: false,
      firstAccessMs: { min: 90 },
      repeatAccessMs: { max: 1 },
    });
  });

  test("is estimated within 2% from a sample when they are many", () => {
    const pass = (ms, fromMs) =>
      Array.from({ length: 70_000 }, (_, at) => request(fromMs + at, ms, { key: `3f-run/${at}.rnd` }));
    const { workingSet } = summaryOf([pass(30, 0), pass(2, 70_000)]).operations.GET;
    expect(workingSet).toMatchObject({ estimated: true, firstAccessMs: { min: 30 }, repeatAccessMs: { max: 2 } });
    expect(offBy(workingSet.objects, 70_000)).toBeLessThan(0.02);
  });
});
