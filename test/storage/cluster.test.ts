import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster";
import { canMakeNamespaces } from "../support/namespaces";
import { MINIO } from "../support/servers";
import { reportOf, runWeft } from "../support/weft";

test.skipIf(!MINIO.available || !canMakeNamespaces())(
  "cleanup aborts the uploads of every node of a cluster",
  async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const inside = { wrapper: cluster.nodes.coordinator.wrapper };
    const where = [...cluster.flags, "--bucket", "bench"];
    const uploadsOnDisk = () =>
      readdirSync(join(cluster.directory, "host1/.minio.sys/multipart"), { recursive: true }).filter((path) =>
        path.endsWith("xl.meta"),
      );

    // Each worker's one request creates its upload, through three of the nodes.
    const load = [
      "multipart-put",
      "--concurrent",
      6,
      "--part.concurrent",
      1,
      "--requests",
      6,
      "--workers",
      1,
      "--keep-data",
    ];
    const { run } = await reportOf([...load, ...where, "--host", "host{2...4}:9000"], inside);
    const open = uploadsOnDisk().length;
    expect(open).toBeGreaterThanOrEqual(3);
    expect((await cluster.send("ListMultipartUploads", { Bucket: "bench" })).Uploads).toBeUndefined();

    const { status, stdout } = await runWeft(["cleanup", run.id, ...where], inside);
    expect([status, stdout]).toEqual([0, expect.stringContaining(`Removed ${open} `)]);
    expect(uploadsOnDisk()).toEqual([]);
  },
);
