import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startEmbeddedS3 } from "../../packages/agent/src/test-servers/demo/server";
import { randomId, readRecords, readSummary, runPlan, WeftError } from "../../packages/coordinator/src/api";
import { startAgents, TOKEN } from "../support/agents";
import { ROOT } from "../support/checkout";
import { scratchDirectory } from "../support/weft";

let server: unknown;
beforeAll(async () => {
  server = await startEmbeddedS3();
});
afterAll(() => server.close());

function planOf(type, agents = 1) {
  const runId = randomId();
  const keys = { kind: "computed", buckets: ["api"], id: runId, count: 40 };
  return {
    runId,
    seed: 1,
    agents,
    target: {
      endpoints: [{ host: "127.0.0.1", port: server.port }],
      credentials: { kind: "keys", accessKey: "access", secretKey: "secret-key" },
    },
    setup: { buckets: ["api"] },
    sets: [{ keys, sizes: { kind: "fixed", bytes: 1000 } }],
    stages: [{ name: type, phase: "measured", groups: [{ workers: 2, operations: [{ type }], stop: { count: 40 } }] }],
  };
}

async function recordsOf(file) {
  const records = [];
  return { ...(await readRecords(file, (record) => records.push(record))), records };
}

test("runs a plan on agents, and reads back what it did", async () => {
  const { agents } = await startAgents(2, { env: { WEFT_TOKEN: TOKEN } });
  const addresses = agents.map(({ address }) => address);
  const file = join(scratchDirectory(), "run.csv.zst");
  let observed = 0;
  const observers = [{ batch: ({ count }) => (observed += count) }];
  const before = Date.now();
  const options = { agents: addresses, token: `${TOKEN}\n`, file, observers, labels: { rack: "a" }, quiet: true };
  const result = await runPlan(planOf("put", 2), options);
  expect(result).toMatchObject({ exitStatus: 0, file, summary: { total: { requests: 40, bytes: 40_000 } } });
  expect(observed).toBe(40);
  expect(await readSummary(file)).toMatchObject({ total: { requests: 40 }, run: { labels: { rack: "a" } } });

  const { records, complete } = await recordsOf(file);
  expect(complete).toBe(true);
  expect(new Set(records.map(({ key }) => key)).size).toBe(40);
  expect(new Set(records.map(({ agent }) => agent))).toEqual(new Set(addresses));
  for (const record of records) {
    expect(record).toMatchObject({ op: "PUT", phase: "measured", bucket: "api", bytes: 1000, status: 200 });
    expect(record).toMatchObject({ error: undefined, delayMs: undefined });
    expect(record.startMs).toBeGreaterThan(before);
    expect(record.startMs + record.durationMs).toBeLessThan(Date.now());
  }

  writeFileSync(file, readFileSync(file).subarray(0, -10));
  expect((await recordsOf(file)).complete).toBe(false);
});

test("gives failed requests as records, not as a rejection", async () => {
  const file = join(scratchDirectory(), "run.csv.zst");
  expect((await runPlan(planOf("get"), { file, workers: 1, quiet: true })).exitStatus).toBe(4);
  const { records } = await recordsOf(file);
  expect(records).toHaveLength(40);
  expect(records[0]).toMatchObject({ status: 404, bytes: 0, error: { class: "404 NoSuchKey" } });
});

test("keeps no file when asked not to", async () => {
  const plan = planOf("put");
  expect((await runPlan(plan, { file: false, workers: 1, quiet: true })).file).toBeUndefined();
  expect(readdirSync(".").filter((name) => name.includes(plan.runId))).toEqual([]);
});

test("reads warp's files", async () => {
  const file = join(ROOT, "test/fixtures/warp/put-client1.csv.zst");
  const { records, complete } = await recordsOf(file);
  expect(complete).toBe(true);
  expect(records).toHaveLength((await readSummary(file)).total.requests);
});

test("rejects a bad plan with a WeftError that names the field", async () => {
  const error = await runPlan({ ...planOf("put"), stages: [] }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WeftError);
  expect(error).toMatchObject({ code: "usage", message: expect.stringContaining("stages") });
});
