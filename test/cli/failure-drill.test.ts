import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { startAgentProcess, TOKEN } from "../support/agents";
import { startCluster } from "../support/cluster";
import { canMakeNamespaces } from "../support/namespaces";
import { MINIO } from "../support/servers";
import { startWeft } from "../support/weft";

const AGENTS = ["agent1", "agent2"];
const OBJECTS = 32;
// Requests may hang on what the killed node held, so they get a time limit and there is no cleanup.
const DRILL = `mixed --objects ${OBJECTS / 2} --obj.size 16KiB --concurrent 2 --duration 6s --timeout 5s --verify --audit --noclear`;

describe.skipIf(!MINIO.available || !canMakeNamespaces())("a drill on four-node MinIO, from two agents", () => {
  const env = { WEFT_TOKEN: TOKEN };
  let cluster: Awaited<ReturnType<typeof startCluster>>;

  beforeEach(async () => {
    cluster = await startCluster({ others: ["coordinator", ...AGENTS] });
    await cluster.awaitAllDrives();
    await Promise.all(
      AGENTS.map((name) => startAgentProcess({ listen: ":7761", env, wrapper: cluster.nodes[name].wrapper })),
    );
  });
  afterEach(() => cluster?.stop());

  const start = (bucket, ...more) =>
    startWeft(
      [
        ...DRILL.split(" "),
        ...cluster.flags,
        "--agents",
        AGENTS.join(),
        "--bucket",
        bucket,
        "--format",
        "json",
        ...more,
      ],
      {
        env,
        wrapper: cluster.nodes.coordinator.wrapper,
      },
    );

  test("passes with its evidence when --at kills a node", async () => {
    const { status, stdout, stderr } = await start("killed", "--at", `2s:kill -9 ${cluster.pidOf("host2")}`).done;
    expect(status, stdout.slice(0, 1500) + stderr).toBe(0);

    const { checks, events, audit, hosts, total, operations } = JSON.parse(stdout);
    expect(checks.map(({ name }) => name)).toEqual(["drill", "audit", "verification", "requests", "complete"]);
    expect(checks[1].evidence).toMatch(/^audited ([\d,]+) of \1 objects: [\d,]+ intact, [\d,]+ deleted and gone/);
    expect(events.find(({ code }) => code === "command").atMs - total.window.startMs).toBeGreaterThanOrEqual(2000);
    const killed = hosts.find(({ name }) => name === "http://host2:9000");
    expect([killed.errors > 0, killed.downMs > 3000]).toEqual([true, true]);
    // Every object that was written is looked at, but for those whose fate is unknown.
    const written = OBJECTS + operations.PUT.objects;
    expect(audit.gone).toBe(operations.DELETE.objects);
    expect(audit.due).toBeLessThanOrEqual(written);
    expect(audit.due + audit.uncertain).toBeGreaterThanOrEqual(written);
  });

  test("fails when objects are removed behind its back", async () => {
    const { cwd, done } = start("robbed", "--at", "5s:touch remove", "--audit.wait", "5s");
    await Promise.race([done, vi.waitUntil(() => existsSync(join(cwd, "remove")), { timeout: 100_000 })]);
    const { Contents } = await cluster.send("ListObjectsV2", { Bucket: "robbed" });
    const Objects = Contents.map(({ Key }) => ({ Key }));
    await cluster.send("DeleteObjects", { Bucket: "robbed", Delete: { Objects } });
    const { status, stdout } = await done;
    expect([status, JSON.parse(stdout).checks[0]]).toMatchObject([
      4,
      { name: "audit", status: "failed", evidence: expect.stringMatching(/\d lost/) },
    ]);
  });
});
