import { expect, test } from "vitest";
import { speedtestReport } from "./report";
import { sampleOf } from "./sample";
import { ServedRate } from "./served";
import { Speedtest } from "./speedtest";

const SETTINGS = {
  venue: { agents: 1 },
  sizeBytes: 1,
  durationMs: 1000,
  maxBytes: 1e6,
  operations: ["PUT"],
  firstConcurrency: 4,
  maxConcurrency: 100,
  targets: [],
};

/** A test whose throughput levels off at 9 workers, and whose agent is saturated at the given concurrencies. */
async function resultsWith(saturatedAt, code = "agent-saturated") {
  const take = async (step) => {
    const rate = Math.min(step.concurrency, 9);
    const total = {
      bytesPerSec: rate,
      objectsPerSec: rate,
      latencyMs: { p50: 1, p90: 1, p99: 1 },
      window: { startMs: 0, endMs: 1000 },
    };
    const warnings = saturatedAt.includes(step.concurrency) ? [{ code, message: "Raise ulimit -n." }] : [];
    return sampleOf(step, step.concurrency, 1000, { total, warnings, hosts: [] }, 1);
  };
  const speedtest = new Speedtest(SETTINGS, { take, removeReadSet: async () => {} }, () => {});
  await speedtest.run();
  return speedtest.results;
}

test.each([
  [[9], true],
  [[14], true],
  [[4], false],
  [[], false],
])("an agent saturated at %j means that the client gave out first: %s", async (saturatedAt, limited) => {
  const results = await resultsWith(saturatedAt);
  expect(results.operations.PUT).toMatchObject({ peak: { concurrency: 9 }, clientLimited: limited });
  expect(speedtestReport(results).page.verdict.text).toMatch(limited ? /client gave out/ : /levelled off/);
});

test.each([
  ["a queue that drains at 10 a second", Array.from({ length: 30 }, (_, at) => 100 * (at + 1)), 21, 10],
  ["transfers that all end just after the deadline", [1250, 1250, 1250, 1250, 1250], 4, 4],
  ["one straggler", [100, 200, 300, 400, 30_000], 4.03, 4],
])("a step with %s counts what was served", (_name, endsMs, reported, served) => {
  const rate = new ServedRate(1000);
  const zeros = endsMs.map(() => 0);
  rate.note({ type: "window", startMs: 0, endMs: 1000 });
  rate.batch({
    count: endsMs.length,
    phase: zeros,
    errorClass: zeros,
    startNs: zeros,
    durationNs: endsMs.map((ms) => ms * 1e6),
  });
  const [window, span] = [1000, endsMs.at(-1)].map((endMs) => ({ startMs: 0, endMs }));
  expect(reported * rate.shareOf({ objects: endsMs.length, objectsPerSec: reported, window, span })).toBeCloseTo(
    served,
    6,
  );
});

test("a climb that ran out of descriptors is the client's limit, and says which", async () => {
  const { page } = speedtestReport(await resultsWith([14], "client-limit"));
  expect(page.verdict.text).toMatch(/client gave out/);
  expect(page.warnings).toContain("PUT: Raise ulimit -n.");
});
