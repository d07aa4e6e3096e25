// Figures under overload and faults, held against what the server did.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test, vi } from "vitest";
import { startAgents } from "../support/agents";
import { startWeft } from "../support/weft";
import { atCapacity, on, sceneFor, warningOf } from "./scene";

const GET = "get --obj.size 1KiB --objects 8";
const near = (value, share) => ({
  asymmetricMatch: (actual) => Math.abs(actual / value - 1) <= share,
  toAsymmetricMatcher: () => `${value} ± ${100 * share}%`,
});
const slow = (ms) => on("GetObject", () => ({ delayMs: ms }));

// These rest on timing, and each starts several processes.
vi.setConfig({ maxConcurrency: 2 });

describe.concurrent("a server that manages 100 requests a second", () => {
  test("is reported so under a higher --rate with a warm-up, with the rest unmade", async (context) => {
    const { json } = await sceneFor(context, atCapacity(100, "GetObject"));
    const { status, total } = await json(`${GET} --rate 300 --warmup 2s --duration 4s`);
    context
      .expect({ status, ...total })
      .toMatchObject({ status: 0, objectsPerSec: near(100, 0.05), requests: near(400, 0.1) });
    context.expect(total.requests + total.unmade).toBe(1200);
  });

  test("is stopped in time by --abort-on", async (context) => {
    const { json } = await sceneFor(context, atCapacity(100, "GetObject"));
    const { status, total } = await json(`${GET} --rate 200 --warmup 3s --duration 30s --abort-on p99>1s`);
    context.expect([status, total.measuredMs < 4000]).toEqual([4, true]);
  });

  test("is never shown faster, however many workers queue", async (context) => {
    const { json } = await sceneFor(context, atCapacity(100, "GetObject"));
    const { status, total } = await json(`${GET} --concurrent 200 --duration 4s --threshold throughput>102obj/s`);
    context.expect([status, total.objectsPerSec]).toEqual([4, near(100, 0.03)]);
    context.expect(Math.max(...total.timeline.objectsPerSec)).toBeLessThan(110);
  });
});

describe.concurrent("a run", () => {
  test.for([
    ["", 270, 305],
    ["--concurrent 20", 130, 200],
  ])(
    "under --rate 300 %s against a server of 100 ms makes %i to %i a second",
    async ([flags, least, most], context) => {
      const { json } = await sceneFor(context, slow(100));
      const { total } = await json(`${GET} --rate 300 --duration 3s ${flags}`);
      context.expect(total.objectsPerSec).toBeGreaterThan(least);
      context.expect(total.objectsPerSec).toBeLessThan(most);
      context.expect(total.latencyMs.p50 < 250).toBe(flags === "");
    },
  );

  test.for([
    [`${GET} --requests 100 --workers 2`, "GetObject"],
    [`${GET} --requests 100 --workers 1`, "GetObject"],
    ["delete --objects 100 --batch 0 --workers 2", "DeleteObject"],
  ])("of %s is rated while both its connections had work", async ([line, operation], context) => {
    const delays = new Map();
    const hook = on(operation, ({ socket }) => {
      if (!delays.has(socket)) delays.set(socket, delays.size === 0 ? 150 : 30);
      return { delayMs: delays.get(socket) };
    });
    const { json } = await sceneFor(context, hook);
    const { total, incidents } = await json(`${line} --concurrent 2`);
    context.expect([total.objectsPerSec, incidents]).toEqual([near(32, 0.25), []]);
    // The two make 40 a second at best. Over the whole job they make 13.
    if (line.endsWith("2")) context.expect(total.elapsedMs).toBeGreaterThan(50 * 150);
  });

  test("counts the keys of a batch that were deleted, and names those that were refused", async (context) => {
    const refused = [];
    const { json, bucket, tool } = await sceneFor(
      context,
      on("DeleteObjects", ({ body }) => {
        const [first, ...others] = [...body.toString().matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => key);
        for (const key of others) bucket.delete(key);
        refused.push(first);
        const error = `<Error><Key>${first}</Key><Code>AccessDenied</Code><Message>No.</Message></Error>`;
        return { reply: { status: 200, body: `<DeleteResult>${error}</DeleteResult>` } };
      }),
    );
    const report = await json("delete --objects 1000 --concurrent 2 --noclear --benchdata run --threshold errors<=1%");
    context
      .expect(report)
      .toMatchObject({ status: 0, total: { requests: 10, objects: 990, errors: 10, refusedKeys: 10 } });
    const { stdout } = await tool("analyze run.csv.zst");
    context.expect([bucket.objects.size, refused.filter((key) => stdout.includes(key)).length]).toEqual([10, 10]);
  });

  test("deletes each key once though the listing repeats it", async (context) => {
    const { json, text, server } = await sceneFor(context);
    await text("put --obj.size 10 --objects 100 --concurrent 2 --noclear --prefix p");
    server.hook = on("ListObjectsV2", ({ pass }) => ({
      reply: {
        status: 200,
        body: Buffer.concat(pass().body)
          .toString()
          .replace(/<Contents>.*<\/Contents>/, "$&$&"),
      },
    }));
    context.expect((await json("delete --list-existing --prefix p")).total.objects).toBe(100);
  });

  test("on a data set uses all its buckets for every operation, and has a row for each", async (context) => {
    const { json, text, tool, server } = await sceneFor(context);
    await text("fill --dataset d --objects 64 --obj.size 10 --buckets 16");
    const { buckets, total } = await json(
      "mixed --dataset d --list-distrib 20 --concurrent 2 --requests 1500 --verify --benchdata run",
    );
    context
      .expect(buckets.map(({ operations }) => Object.keys(operations)))
      .toEqual(Array(16).fill(["DELETE", "GET", "LIST", "PUT", "STAT"]));
    context
      .expect([total.errors, (await tool("analyze run.csv.zst")).stdout])
      .toEqual([0, context.expect.stringContaining("Throughput by bucket")]);
    context.expect([...server.store.buckets.values()].reduce((sum, { objects }) => sum + objects.size, 0)).toBe(64 + 1);
  });

  test("names its filters in every output, and saves its files without them", async (context) => {
    const { text, tool, toolJson, cwd } = await sceneFor(context);
    await text(
      "mixed --obj.size 10 --objects 8 --concurrent 2 --requests 100 --analyze.op GET --benchdata x --html x.html",
    );
    context
      .expect(Object.keys((await toolJson("analyze x.json.zst")).operations))
      .toEqual(["DELETE", "GET", "PUT", "STAT"]);
    context.expect(readFileSync(join(cwd, "x.html"), "utf8")).toMatch(/filtered by --analyze.op GET.*verdict warning/s);
    for (const form of ["", "--format json", "--format csv", "--format markdown", "--json"]) {
      context.expect((await tool(`analyze x.csv.zst --analyze.op GET ${form}`)).stdout).toContain("--analyze.op GET");
    }
  });

  test("shows a dead host's downtime in every format", async (context) => {
    const { server, json, tool } = await sceneFor(context, undefined, { ports: 3 });
    let gets = 0;
    server.hook = on("GetObject", () => {
      if (++gets === 1) setTimeout(() => server.closePort(2), 1000);
      return { delayMs: 5 };
    });
    const { hosts } = await json(`${GET} --concurrent 3 --duration 4s --benchdata run`);
    context
      .expect(hosts.flatMap(({ name, downMs }) => (downMs ? [name, downMs] : [])))
      .toEqual([`http://${server.hosts[2]}`, near(3000, 0.15)]);
    for (const form of ["", "--format csv", "--format markdown", "--json"]) {
      context
        .expect((await tool(`analyze run.csv.zst ${form}`)).stdout)
        .toMatch(new RegExp(`${server.hosts[2]} (for )?[23](\\.\\d)?s`));
    }
  });
});

describe.concurrent("a suspended", () => {
  /** Starts a run, and suspends one process for a while once the load is on. */
  async function suspend(context, line, pick, forMs) {
    const { server, argsOf, cwd } = await sceneFor(context, slow(20));
    const { agents, flags } = await startAgents(pick === "both" ? 0 : 1);
    const weft = startWeft(
      [...argsOf(`${GET} --concurrent 2 ${line} --format json`), ...(pick === "both" ? [] : flags)],
      { cwd },
    );
    await vi.waitUntil(() => server.tally().GetObject?.requests > 100, { timeout: 60_000 });
    const { child } = pick === "agent" ? agents[0] : weft;
    child.kill("SIGSTOP");
    await sleep(forMs);
    child.kill("SIGCONT");
    const { status, stdout } = await weft.done;
    return { status, server, ...JSON.parse(stdout) };
  }

  test.for(["agent", "both"])("client (%s) is named, and the storage is not blamed", async (pick, context) => {
    const report = await suspend(context, "--duration 6s --timeout 1s --threshold max<1s", pick, 2000);
    context
      .expect(report)
      .toMatchObject({ status: 3, total: { errors: 0 }, incidents: [], thresholds: [{ status: "not-proven" }] });
    context.expect(warningOf(report, "client-paused")).toMatch(/did not run for 2(\.\d)?s/);
  });

  test("coordinator's window ends when its agent stopped", async (context) => {
    const { status, total, server } = await suspend(context, "--duration 20s --lease 2s", "coordinator", 6000);
    const times = server.log.filter(({ operation }) => operation === "GetObject").map(({ atMs }) => atMs);
    context
      .expect([status, total.requests, total.measuredMs])
      .toEqual([3, times.length, near(times.at(-1) - times[0], 0.05)]);
  });
});
