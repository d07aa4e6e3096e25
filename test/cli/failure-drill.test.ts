import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startCluster } from "../support/cluster";
import { canMakeNamespaces } from "../support/namespaces";
import { MINIO } from "../support/servers";
import { startWeft } from "../support/weft";

test.skipIf(!MINIO.available || !canMakeNamespaces())(
  "four-node MinIO loses no acknowledged write when --at kills a node and has it restarted",
  async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    // A cluster serves as soon as it has a quorum. The drill needs one that can spare a node.
    const canSpareNode = `fetch("http://127.0.0.1:9000/minio/health/cluster?maintenance=true").then((r) => console.log(r.status))`;
    for (const host of ["host1", "host2", "host3", "host4"]) {
      const isSettled = () => cluster.nodes[host].exec([process.execPath, "-e", canSpareNode]).trim() === "200";
      await vi.waitUntil(isSettled, { timeout: 60_000, interval: 1000 });
    }
    // Requests may hang on what the killed node held, so they get a time limit and there is no cleanup.
    const load =
      "mixed --objects 16 --obj.size 16KiB --concurrent 4 --duration 9s --timeout 5s --verify --audit --noclear --format json";
    const drill = ["--at", `2s:kill -9 ${cluster.pidOf("host2")}`, "--at", "4s:touch restart"];
    const { cwd, done } = startWeft([...load.split(" "), ...cluster.flags, ...drill], {
      wrapper: cluster.nodes.coordinator.wrapper,
    });

    await Promise.race([done, vi.waitUntil(() => existsSync(join(cwd, "restart")), { timeout: 100_000 })]);
    await cluster.restart("host2");
    const { status, stdout, stderr } = await done;
    expect(status, stderr).toBe(0);

    const { events, audit, hosts, total, operations } = JSON.parse(stdout);
    const [killed, restarted] = events.filter(({ code }) => code === "command");
    expect(killed.atMs - total.window.startMs).toBeGreaterThanOrEqual(2000);
    expect(restarted.message).toBe("touch restart");
    expect(events.find(({ code }) => code === "host-down")).toMatchObject({ host: "http://host2:9000" });
    expect(hosts.find(({ name }) => name === "http://host2:9000").errors).toBeGreaterThan(0);
    expect(audit).toMatchObject({ lost: 0, corrupt: 0 });
    // Every object that was written and not deleted is checked, but for those whose fate is unknown.
    const kept = 16 + operations.PUT.objects - operations.DELETE.objects;
    expect(audit.objects).toBeLessThanOrEqual(kept);
    expect(audit.objects + audit.uncertain).toBeGreaterThanOrEqual(kept);
    expect(audit.intact).toBeGreaterThan(0);
  },
  300_000,
);
