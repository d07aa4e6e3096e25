import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Phase } from "../../packages/shared/src/records/batch";
import { startScriptedS3 } from "../support/scripted-s3";
import { computedSet, countBy, fill, measure, runStages, sumOf } from "./harness";

let server: unknown;
beforeAll(async () => {
  server = await startScriptedS3({ buckets: ["b"] });
});
beforeEach(() => {
  server.hook = undefined;
  server.log.length = 0;
});
afterAll(() => server.stop());

const puts = (stop, group, options = {}) =>
  runStages(server, [computedSet("b", 0, 100)], [measure(["put"], stop, group)], options);
const open = (perSecond) => ({ kind: "open", perSecond });

test("three agents share an arrival rate as one even stream", async () => {
  const { rows, outcomes } = await puts(
    { durationMs: 2000 },
    { workers: 600, pacing: open(300) },
    { agents: 3, threads: 1 },
  );
  expect([rows.length, sumOf(outcomes[0], "unmade")]).toEqual([600, 0]);
  const planned = rows.map((row) => (row.startNs - row.delayNs) / 1e6).sort((a, b) => a - b);
  for (let at = 1; at < 600; at++) expect(planned[at] - planned[at - 1]).toBeCloseTo(1000 / 300, 2);
});

test("a server's freeze shows in open-loop latency, which a closed loop hides", async () => {
  const slowShare = async (pacing) => {
    let thaw: unknown;
    let requests = 0;
    server.hook = async () => {
      if (++requests === 20) thaw = sleep(1000);
      await thaw;
    };
    const { rows } = await puts({ count: 250 }, { workers: 2, pacing });
    return rows.filter((row) => Math.max(0, row.delayNs) + row.durationNs > 500e6).length / rows.length;
  };
  expect(await slowShare(open(100))).toBeGreaterThan(0.18);
  expect(await slowShare({ kind: "closed" })).toBeLessThan(0.02);
});

test("arrivals that a stuck server leaves no room for are counted, and requests in flight at the deadline succeed", async () => {
  server.hook = () => ({ delayMs: 1200 });
  const { rows, failed, outcomes } = await puts({ durationMs: 1000 }, { workers: 2, pacing: open(100) });
  expect([rows.length, failed.length, outcomes[0][0]]).toMatchObject([2, 0, { unmade: 98, endedBy: "time" }]);
});

test("a rate limit holds from the first moment, and its wait is not timed", async () => {
  const { rows } = await puts({ count: 20 }, { workers: 20, pacing: { kind: "limited", perSecond: 20 } });
  const starts = rows.map((row) => row.startNs / 1e6);
  expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThan(800);
  expect(new Set(rows.map((row) => row.delayNs))).toEqual(new Set([-1]));
});

test("warm-up and cool-down are recorded in their own phase", async () => {
  const { rows } = await puts({ durationMs: 500 }, { workers: 50, pacing: open(50), warmupMs: 210, cooldownMs: 100 });
  expect(countBy(rows, "phase")).toEqual({ [Phase.measured]: 25, [Phase.warmup]: 16 });
});

test("without a cool-down, an operation due just before the deadline is measured", async () => {
  const { rows } = await puts(
    { durationMs: 500.001 },
    { workers: 2, pacing: { kind: "limited", perSecond: 2 } },
    { threads: 1 },
  );
  expect(rows.map((row) => row.phase)).toEqual([Phase.measured, Phase.measured]);
});

test("counts and the write limit are exact over agents and threads, and threads are unique", async () => {
  const counted = await puts({ count: 101 }, { workers: 6 }, { agents: 2 });
  expect([counted.rows.length, new Set(counted.rows.map((row) => row.key)).size]).toEqual([101, 101]);
  expect(Object.keys(countBy(counted.rows, "thread"))).toEqual(["0", "1", "2", "3", "4", "5"]);
  const limited = await puts({ durationMs: 60_000, writtenBytes: 4100 }, { workers: 4 });
  expect([sumOf(limited.rows, "bytes"), limited.outcomes[0][0]]).toMatchObject([
    4100,
    { hitWriteLimit: true, endedBy: "limit" },
  ]);
});

test("a warm-up does not use up the count", async () => {
  const { rows } = await puts({ count: 7 }, { workers: 4, warmupMs: 1000 });
  expect(countBy(rows, "phase")).toEqual({ [Phase.warmup]: rows.length - 7, [Phase.measured]: 7 });
});

test("the write limit is used up though an even share of it holds no object", async () => {
  const { rows } = await puts({ durationMs: 60_000, writtenBytes: 350 }, { workers: 4 }, { agents: 2 });
  expect(sumOf(rows, "bytes")).toBe(300);
});

test("a mix keeps its shares, and never reads what it has deleted", async () => {
  const operations = Object.entries({ get: 45, stat: 30, put: 15, delete: 10 }).map(([type, weight]) => ({
    type,
    weight,
  }));
  const { rows, errors } = await runStages(
    server,
    [computedSet("b", 40, 10)],
    [fill({ workers: 16 }), measure(operations, { count: 1000 }, { workers: 16 })],
  );
  expect(errors).toEqual([]);
  const counts = countBy(rows, "op");
  for (const { type, weight } of operations)
    expect(Math.abs(counts[type.toUpperCase()] - weight * 10)).toBeLessThanOrEqual(6);
});

test("`once` reads each object a single time across the cluster", async () => {
  const stages = [fill(), measure(["get"], { durationMs: 60_000 }, { access: { kind: "once" } })];
  const { of } = await runStages(server, [computedSet("b", 77, 10)], stages, { agents: 2 });
  expect(
    of("GET")
      .map((row) => row.key)
      .sort(),
  ).toEqual(
    of("PREPARE")
      .map((row) => row.key)
      .sort(),
  );
});

test("a seed repeats a run's choices", async () => {
  const sets = [computedSet("b", 50, 10)];
  const keysUnder = async (seed) =>
    (await runStages(server, sets, [measure(["stat"], { count: 20 }, { workers: 1 })], { seed })).rows.map(
      (row) => row.key,
    );
  const first = await keysUnder(5);
  expect(await keysUnder(5)).toEqual(first);
  expect(await keysUnder(6)).not.toEqual(first);
});

test("a worker's lanes share each multipart upload", async () => {
  const stages = [
    measure([{ type: "multipart-put", options: { parts: 5 } }], { count: 14 }, { workers: 1, lanesPerWorker: 3 }),
  ];
  const { rows, errors } = await runStages(server, [computedSet("b", 0, 5 * 2 ** 20)], stages);
  expect([errors, countBy(rows, "op")]).toEqual([[], { CREATEUPLOAD: 2, PUTPART: 10, COMPLETEUPLOAD: 2 }]);
  expect((await server.send("HeadObject", { Bucket: "b", Key: rows[0].key })).ContentLength).toBe(25 * 2 ** 20);
});
