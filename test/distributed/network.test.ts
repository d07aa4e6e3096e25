import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startAgentProcess, TOKEN } from "../support/agents";
import { startCluster } from "../support/cluster";
import { canMakeNamespaces } from "../support/namespaces";
import { MINIO } from "../support/servers";
import { runWeft, startWeft } from "../support/weft";
import { codesOf, contentsOf, longestGap } from "./scene";

const CLIENTS = ["client1", "client2", "client3", "client4"];
const HOSTS = ["host1", "host2", "host3", "host4"];

describe.skipIf(!canMakeNamespaces() || !MINIO.available)("four agents and four MinIO nodes, in namespaces", () => {
  let cluster: Awaited<ReturnType<typeof startCluster>>;
  let coordinator: object;
  const inside = (name) => ({ wrapper: cluster.nodes[name].wrapper });
  const fileIn = (folder) => join(folder, readdirSync(folder)[0]);

  beforeAll(async () => {
    cluster = await startCluster({ others: ["coordinator", ...CLIENTS] });
    const env = { WEFT_TOKEN: TOKEN };
    coordinator = {
      ...inside("coordinator"),
      env: { ...env, WARP_ACCESS_KEY: cluster.accessKey, WARP_SECRET_KEY: cluster.secretKey },
    };
    const args = ["client", "--workers", 1, "--spool-memory", "4KiB"];
    await Promise.all(CLIENTS.map((name) => startWeft(args, { ...inside(name), env }).waitFor(/Listening on/)));
  });
  afterAll(() => cluster?.stop());

  test("run warp's distributed mixed benchmark, report it, save it and clean up", async () => {
    const command = "mixed --warp-client client{1...4}:7761 --host host{1...4}:9000 --duration 4s --obj.size 64K";
    const result = await runWeft([...command.split(" "), "--concurrent", 2, "--objects", 20], coordinator);
    expect(result.status, result.stderr).toBe(0);
    for (const op of ["GET", "PUT", "STAT", "DELETE"]) {
      expect(result.stdout).toMatch(new RegExp(`^Operation: ${op}, \\d+%, Concurrency: 8`, "m"));
    }
    expect(result.stdout).toMatch(/^Cluster Total: /m);

    const file = fileIn(result.cwd);
    expect(file).toMatch(/weft-mixed-.*\.csv\.zst$/);
    const { rows } = await contentsOf(file);
    const distinct = (column) => [...new Set(rows.map((row) => row[column]))].sort();
    expect(distinct("client")).toEqual(CLIENTS.map((name) => `${name}:7761`));
    expect(distinct("endpoint")).toEqual(HOSTS.map((name) => `http://${name}:9000`));
    expect(distinct("errorClass")).toEqual([""]);
    expect(rows.filter(({ op }) => op === "PREPARE")).toHaveLength(80);
    expect((await cluster.send("ListObjectsV2", { Bucket: "warp-benchmark-bucket" })).KeyCount).toBe(0);
  });

  test("ride out 10 s without a link to one agent: no pause, no record lost, none twice", async () => {
    const command =
      "put --warp-client client{1...2} --host host{1...4}:9000 --duration 14s --obj.size 1K --concurrent 2";
    const options = ["--rps-limit", 15, "--bucket", "partition", "--keep-data", "--format", "json"];
    const run = startWeft([...command.split(" "), ...options], coordinator);
    await run.waitFor(/Running/);
    await sleep(1000);
    const heal = cluster.partition("coordinator", "client2");
    await sleep(10_000);
    heal();
    const { status, stdout, stderr } = await run.done;
    expect(status, stderr).toBe(0);
    expect(codesOf(JSON.parse(stdout).events.filter(({ agent }) => agent === "client2:7761"))).toEqual([
      "link-down",
      "link-up",
    ]);

    const { rows } = await contentsOf(fileIn(run.cwd));
    const { Contents } = await cluster.send("ListObjectsV2", { Bucket: "partition" });
    expect(rows.map(({ key }) => key).sort()).toEqual(Contents.map(({ Key }) => Key).sort());
    const startsMs = rows.flatMap(({ client, startNs }) => (client === "client2:7761" ? startNs / 1e6 : []));
    expect(Math.max(...startsMs) - Math.min(...startsMs)).toBeGreaterThan(11_000);
    expect(longestGap(startsMs)).toBeLessThan(3000);
  });

  test("an agent without a token stays on loopback, unless it is given --no-auth", async () => {
    const node = inside("coordinator");
    const { address } = cluster.nodes.coordinator;
    const [shut, refused, open] = await Promise.all([
      startWeft(["client"], node).waitFor(/To open it to the network.*\n.*Listening on ([^"]*)/),
      runWeft(["client", `${address}:7762`], node),
      startAgentProcess({ listen: `${address}:7763`, args: ["--no-auth"], ...node }),
    ]);
    expect(shut[1]).toBe("127.0.0.1:7761");
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/WEFT_TOKEN.*--no-auth/) });
    expect(open.output.stderr).toContain("S3 keys will travel in clear");

    const put = ["put", "--requests", 1, "--obj.size", "1KiB", ...cluster.flags, "--agents", open.address];
    const unasked = await runWeft(put, { ...node, env: { WEFT_TOKEN: "" } });
    expect(unasked).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/keys would travel in clear.*--no-auth/),
    });
    expect(open.output.stderr).not.toContain("run claimed");
    expect((await runWeft([...put, "--no-auth"], { ...node, env: {} })).status).toBe(0);
    expect((await runWeft(put, { ...node, env: { WEFT_NO_AUTH: "1" } })).status).toBe(0);
  });

  test("an agent's listen address is the source of its S3 connections", async () => {
    const { client4, host1 } = cluster.nodes;
    const second = "10.77.0.200";
    client4.exec(["ip", "address", "add", `${second}/24`, "dev", "eth0"]);
    const rule = `type filter hook input priority 0\n ip saddr ${client4.address} tcp dport 9000 reject with tcp reset`;
    host1.exec(["nft", `table ip first_address {\n chain input {\n ${rule}\n }\n}`]);
    const bound = await startAgentProcess({
      listen: `${second}:7762`,
      env: { WEFT_TOKEN: TOKEN },
      ...inside("client4"),
    });
    const statusOn = async (agent) => {
      const args = ["put", "--warp-client", agent, "--host", "host1:9000", "--obj.size", "1K", "--objects", 4];
      return (await runWeft(args, coordinator)).status;
    };
    expect(await Promise.all([statusOn(bound.address), statusOn("client4")])).toEqual([0, 4]);
  });
});
