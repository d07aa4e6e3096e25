import { expect, onTestFinished, test } from "vitest";
import { startAgent } from "../../packages/agent/src/server/agent";
import { executePlan } from "../../packages/coordinator/src/run/execution";
import { parsePlan } from "../../packages/shared/src/plan/plan";
import { BUCKET, stage } from "./scene";

const about = { command: "test", commandLine: "", settings: {}, labels: {} };
const runId = "abcd1234";

/** Three agents in this process, and a function that runs one measured group on them. */
async function fleetOfThree() {
  const scene = await stage({ agents: 0 });
  const agents = await Promise.all([0, 1, 2].map(() => startAgent({ port: 0, workers: 1 })));
  onTestFinished(() => Promise.all(agents.map((agent) => agent.close())));
  const fleet = { addresses: agents.map(({ address }) => address) };
  const run = (keys, type, stop, options = {}) => {
    const stages = [{ name: type, phase: "measured", groups: [{ workers: 3, operations: [{ type }], stop }] }];
    const setup = { buckets: [BUCKET] };
    const plan = parsePlan({ runId, seed: 1, agents: 3, target: scene.s3.target, setup, sets: [{ keys }], stages });
    return executePlan(plan, { fleet, about, quiet: true, ...options });
  };
  return { ...scene, run };
}
const NEW_KEYS = { kind: "computed", buckets: [BUCKET], id: runId, count: 0 };

test("a split set's keys are dealt evenly, and running out of them ends a timed window", async () => {
  const { s3, run } = await fleetOfThree();
  for (let index = 0; index < 10; index++)
    await s3.send("PutObject", { Bucket: BUCKET, Key: `old/${index}`, Body: "x" });
  const listed = { kind: "listed", bucket: BUCKET, limit: 100, split: true, wholeBucket: true };
  const { summary, exitStatus } = await run(listed, "delete", { durationMs: 600_000 });
  expect(exitStatus).toBe(0);
  expect(summary.agents.map(({ requests }) => requests).sort()).toEqual([3, 3, 4]);
  expect(summary.total.window.endMs - summary.total.window.startMs).toBeLessThan(60_000);
  expect(summary.warnings.map(({ code }) => code)).not.toContain("load-thinned");
  expect(await s3.keysIn(BUCKET)).toEqual([]);
});

test("a timed run says so when only some workers run out of keys", async () => {
  const { s3, run } = await fleetOfThree();
  for (let index = 0; index < 4; index++)
    await s3.send("PutObject", { Bucket: BUCKET, Key: `old/${index}`, Body: "x" });
  s3.hook = ({ operation, key }) => (operation === "DeleteObject" && key === "old/1" ? { delayMs: 2500 } : undefined);
  const { summary } = await run(
    { kind: "listed", bucket: BUCKET, limit: 100, split: true, wholeBucket: true },
    "delete",
    {
      durationMs: 2000,
    },
  );
  expect(summary.warnings.map(({ code }) => code)).toContain("load-thinned");
});

test("a set start time holds, renewed keys reach agents and cleanup, and endStage is no partial run", async () => {
  const { s3, run, uploads, afterUploads } = await fleetOfThree();
  const listeners = process.listenerCount("SIGINT");
  const startAtMs = Date.now() + 2000;
  const renewKeys = async () => ({
    accessKey: uploads().length > 0 ? "later" : "earlier",
    secretKey: "secret",
    expiresAtMs: Date.now() + 1000,
  });
  const signerOf = ({ headers }) => /Credential=(\w+)/.exec(headers.authorization)[1];
  async function endOnceRenewed(live) {
    do await afterUploads(20);
    while (
      uploads()
        .slice(-20)
        .some((upload) => signerOf(upload) !== "later")
    );
    live.endStage("enough", "Enough.");
  }
  const observers = [{ start: (live) => void endOnceRenewed(live) }];
  const { summary, exitStatus } = await run(
    NEW_KEYS,
    "put",
    { durationMs: 600_000 },
    { startAtMs, renewKeys, observers },
  );

  expect([exitStatus, summary.complete, summary.total.requests]).toEqual([0, true, uploads().length]);
  expect(uploads()[0].atMs).toBeGreaterThanOrEqual(startAtMs - 20);
  expect(Math.abs(summary.total.window.endMs - summary.events.find(({ code }) => code === "enough").atMs)).toBeLessThan(
    500,
  );
  expect(signerOf(s3.log.findLast(({ operation }) => operation === "DeleteObjects"))).toBe("later");
  expect(process.listenerCount("SIGINT")).toBe(listeners);
  expect((await run(NEW_KEYS, "put", { count: 6 })).summary.total.requests).toBe(6);
});
