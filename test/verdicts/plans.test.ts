// Plans that only the API can make.

import { expect, onTestFinished, test } from "vitest";
import { randomId, runPlan } from "../../packages/coordinator/src/api";
import { startAgents } from "../support/agents";
import { startScriptedS3 } from "../support/scripted-s3";

/** `sets` are objects' counts or keys, and `stages` lists of groups, with the audit's last. */
async function run(
  sets,
  stages,
  { hook = () => ({ delayMs: 1 }), agents = 0, setup = {}, before = undefined, ...options } = {},
) {
  const server = await startScriptedS3({ buckets: ["bench"], hook });
  onTestFinished(() => server.stop());
  await before?.(server);
  const fleet = agents > 0 ? await startAgents(agents, { args: ["--workers", 2] }) : undefined;
  const runId = randomId();
  const phaseOf = ([{ operations }]) => ({ fill: "prepare", audit: "audit" })[operations[0].type] ?? "measured";
  const result = await runPlan(
    {
      runId,
      seed: 1,
      agents: agents || 1,
      target: server.target,
      setup: { buckets: ["bench"], ...setup },
      sets: sets.map((count, at) => ({
        keys: count.kind ? count : { kind: "computed", buckets: ["bench"], id: runId, count },
        sizes: { kind: "fixed", bytes: 100 + at },
      })),
      stages: stages.map((groups, at) => ({ name: `stage ${at}`, phase: phaseOf(groups), groups })),
    },
    {
      file: false,
      quiet: true,
      workers: fleet ? undefined : 2,
      agents: fleet?.agents.map(({ address }) => address),
      ...options,
    },
  );
  return { ...result, ...result.summary, server };
}

const group = (workers, types, count = undefined, more = {}) => ({
  workers,
  operations: [types].flat().map((type) => (typeof type === "string" ? { type } : type)),
  stop: { count },
  ...more,
});

test.each([0, 2])("one worker audits all that four wrote, on %i remote agents", async (agents) => {
  const { audit, exitStatus } = await run([0], [[group(4, "put", 100)], [group(1, "audit")]], { agents });
  expect({ exitStatus, ...audit }).toMatchObject({ exitStatus: 0, due: 100, intact: 100 });
});

test("an audit that stops early does not pass", async () => {
  const { checks } = await run([0], [[group(4, "put", 100)], [group(2, "audit", 50)]]);
  expect(checks[0]).toEqual({ name: "audit", status: "not-proven", evidence: "audited 50 of 100 objects: 50 intact" });
});

test("two sets with the run's id have keys of their own", async () => {
  const each = (type) => [0, 1].map((set) => ({ type, set }));
  const stages = [
    [group(2, each("fill"))],
    each("put").map((put) => group(2, put, 50)),
    [group(2, each("list"), 20)],
    [group(2, each("audit"))],
  ];
  const { audit, total, server } = await run([10, 30], stages);
  expect([audit.verdict, audit.intact, total.errors, await server.keysIn("bench")]).toEqual(["passed", 140, 0, []]);
});

test.each([
  ["deleter", 0, 400],
  ["readers", 0, 400],
  ["readers", 2, 300],
])(
  "one deleter and four readers share a set, with the %s first, on %i remote agents",
  async (first, agents, objects) => {
    const groups = [group(1, "delete", 300), group(4, "get", 600, { verify: true })];
    const stages = [[group(4, "fill")], first === "deleter" ? groups : groups.toReversed(), [group(4, "audit")]];
    const { operations, total, audit } = await run([objects], stages, { agents });
    expect([operations.DELETE.objects, total.errors, audit.gone, audit.intact]).toEqual([300, 0, 300, objects - 300]);
  },
);

test("readers find what a smaller group wrote in the stage before", async () => {
  const { operations } = await run([0], [[group(1, "put", 10)], [group(4, "get", 40)]], { agents: 2 });
  expect(operations.GET).toMatchObject({ requests: 40, errors: 0, concurrency: 4 });
});

test("eight groups of one worker spread over four agents and their threads", async () => {
  const threads = [];
  const observers = [{ note: (note) => note.type === "agent" && threads.push(note.threads) }];
  const { agents } = await run([8], [[group(1, "fill")], Array.from({ length: 8 }, () => group(1, "get", 5))], {
    agents: 4,
    observers,
  });
  expect([agents.map(({ requests }) => requests), threads]).toEqual([
    [10, 10, 10, 10],
    [2, 2, 2, 2],
  ]);
});

const fillBucket = (server) =>
  Promise.all([..."abcdefghij"].map((Key) => server.send("PutObject", { Bucket: "bench", Key, Body: "x" })));
const listed = (limit) => ({ kind: "listed", bucket: "bench", limit, all: true, split: true, wholeBucket: true });

test("one worker on two agents gets every listed key", async () => {
  const { total, exitStatus, server } = await run([listed(10)], [[group(1, "delete")]], {
    agents: 2,
    before: fillBucket,
  });
  expect([exitStatus, total.objects, await server.keysIn("bench")]).toEqual([0, 10, []]);
});

test("a listing with more keys than a run can hold makes it partial, and says so", async () => {
  const { total, exitStatus, checks } = await run([listed(7)], [[group(2, "delete")]], { before: fillBucket });
  expect([exitStatus, total.objects, checks[0].evidence]).toEqual([3, 7, expect.stringContaining("more than 7 keys")]);
});

test("what a copy wrote cannot be audited, since its bytes are another key's", () =>
  expect(
    run([4, 0], [[group(1, { type: "copy", options: { to: 1 } }, 4)], [group(1, { type: "audit", set: 1 })]]),
  ).rejects.toThrow("cannot be verified or audited"));

test("an observer that throws stops the run with its own message, and the run cleans up", async () => {
  const batch = () => {
    throw new Error("my observer is broken");
  };
  const stages = [[group(2, "put", undefined, { stop: { durationMs: 60_000 } })]];
  const { checks, warnings, total, server } = await run([0], stages, { observers: [{ batch }] });
  expect(checks[0]).toMatchObject({ name: "complete", evidence: expect.stringContaining("my observer is broken") });
  expect(warnings.map(({ code }) => code)).not.toContain("agent-lost");
  expect([total.requests, await server.keysIn("bench")]).toEqual([server.tally().PutObject.requests, []]);
});
