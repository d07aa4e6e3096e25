import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { startAgents } from "../support/agents";
import { startScriptedS3 } from "../support/scripted-s3";
import { reportOf, runWeft, scratchDirectory, startWeft } from "../support/weft";

const agents = await startAgents(2);

/** Gives each test a server of its own, and `command(line)`, the arguments that aim a small run at it. */
const it = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  async server({}, use) {
    const server = await startScriptedS3({ buckets: ["bench"] });
    await use(server);
    await server.stop();
  },
  command: ({ server }, use) =>
    use((line) => {
      const [name, ...flags] = line.split(" ");
      return [name, ...server.flags, "--bucket=bench", "--obj.size=1000", "--concurrent=2", ...flags];
    }),
});

const slow = () => ({ delayMs: 20 });

describe.concurrent("a run", () => {
  it("stops at --max-bytes, prepare included", async ({ server, command, expect }) => {
    await reportOf(command("mixed --objects 10 --delete-distrib 0 --max-bytes 30000"));
    expect(server.tally().PutObject.bytes).toBeLessThanOrEqual(30_000);
    expect(server.tally().PutObject.bytes).toBeGreaterThan(20_000);
  });

  it("knows the exact bytes of a prepare with random sizes", async ({ server, command, expect }) => {
    const { run } = await reportOf(
      command("get --objects 50 --obj.size 64KiB --obj.randsize --requests 1 --max-bytes 10M"),
    );
    expect(10e6 - run.plan.stages[1].groups[0].stop.writtenBytes).toBe(server.tally().PutObject.bytes);
  });

  it("keeps its objects with --noclear, and --wipe-bucket takes everyone's", async ({ server, command, expect }) => {
    await reportOf(command("put --objects 3 --noclear"));
    await reportOf(command("put --objects 2"));
    expect(await server.keysIn("bench")).toHaveLength(3);
    await reportOf(command("put --objects 2 --wipe-bucket --keep-data"));
    expect(await server.keysIn("bench")).toHaveLength(2);
  });

  it.for([
    ["--benchdata=x", ["x.csv.zst", "x.json.zst"]],
    ["--benchdata=x.csv.zst --full", ["x.csv.zst"]],
    ["--stress", []],
  ])("with %s leaves %j", async ([flags, files], { command, expect }) => {
    const { status, stdout, cwd } = await runWeft(command(`put --objects 3 ${flags}`));
    expect([status, readdirSync(cwd)]).toEqual([0, files]);
    expect(stdout).toContain("Report: PUT");
  });

  it("streams rows alone with --stdout", async ({ command, expect }) => {
    const { stdout, stderr } = await runWeft(command("stat --objects 2 --requests 3 --stdout"));
    const rows = stdout
      .trimEnd()
      .split("\n")
      .map((row) => row.split("\t"));
    expect(rows.map(([index, , op]) => index + op)).toEqual(["0PREPARE", "1PREPARE", "2STAT", "3STAT", "4STAT"]);
    expect(stderr).toContain("Report: STAT");
  });

  it("cleans up although nobody reads its report", async ({ server, command, expect }) => {
    const { child, done } = startWeft(command("put --objects 3"));
    child.stdout.destroy();
    expect((await done).status).toBe(0);
    expect([server.tally().PutObject.requests, await server.keysIn("bench")]).toEqual([3, []]);
  });

  it("refuses a report file that it could not write, before any load", async ({ server, command, expect }) => {
    const { status, stderr } = await runWeft(command("put --objects 3 --html missing/page.html"));
    expect([status, stderr, server.tally().PutObject]).toEqual([2, expect.stringContaining("--html"), undefined]);
  });

  it("exits with 4 for a missed threshold", async ({ server, command, expect }) => {
    server.hook = slow;
    const { thresholds } = await reportOf(command("put --objects 3 --threshold PUT.p50<10ms --threshold errors<1%"), {
      status: 4,
    });
    expect(thresholds.map(({ passed }) => passed)).toEqual([false, true]);
  });

  it("waits for --syncstart", async ({ server, command, expect }) => {
    const start = new Date(Math.ceil(Date.now() / 1000) * 1000 + 6000);
    await reportOf(command(`put --objects 2 --syncstart ${start.toTimeString().slice(0, 8)}`));
    expect(server.log.find(({ operation }) => operation === "PutObject").atMs).toBeGreaterThanOrEqual(
      start.getTime() - 20,
    );
  });

  it("runs --at commands from the measured start, and tells of those that fail", async ({
    server,
    command,
    expect,
  }) => {
    server.hook = slow;
    const at = ["--at", `1s:echo ${server.secretKey} | tee mark`, "--at", "0s:exit 7"];
    const { stdout, cwd } = await runWeft([
      ...command("get --objects 4 --warmup 1s --duration 3s --format json"),
      ...at,
    ]);
    const { events, warnings, total } = JSON.parse(stdout);
    const marks = events.filter(({ code }) => code === "command");
    expect(marks.map(({ message }) => message)).toEqual(["exit", "echo"]);
    expect(marks[1].atMs).toBeGreaterThanOrEqual(total.window.startMs + 1000);
    expect(warnings).toContainEqual({ code: "command-failed", message: expect.stringContaining("status 7") });
    expect(readFileSync(join(cwd, "mark"), "utf8").trim()).toBe(server.secretKey);
    expect(stdout).not.toContain(server.secretKey);
  });

  it("comes from a YAML file", async ({ server, expect }) => {
    const file = join(scratchDirectory(), "put.yml");
    const remote = `{host: '${server.host}', bucket: bench, access-key: a, secret-key: '{{.Secret}}'}`;
    writeFileSync(
      file,
      `warp:\n  api: v1\n  benchmark: put\n  quiet: true\n  json: true\n  remote: ${remote}\n  params: {objects: 3}\n`,
    );
    const { status, stdout, stderr } = await runWeft(["run", file, "-var", "Secret=hush", "--obj.size=1KiB"]);
    expect([status, stderr, JSON.parse(stdout).total.total_bytes]).toEqual([0, "", 3072]);
    expect(server.tally().PutObject).toMatchObject({ requests: 3, bytes: 3072 });
  });

  it("says which --at commands it ended before", async ({ command, expect }) => {
    const cwd = scratchDirectory();
    const { warnings, file } = await reportOf(command("put --objects 2 --at 1h:true"), { cwd, status: 4 });
    expect(warnings).toContainEqual({ code: "command-not-run", message: expect.stringContaining("true") });
    expect(await reportOf(["analyze", file], { cwd, status: 4 })).toMatchObject({ complete: true, warnings });
  });

  it("ends by --autoterm when the agents' joint throughput is stable", async ({ command, expect }) => {
    const line = "stat --objects 4 --rate 40 --duration 60s --autoterm --autoterm.dur 2s --autoterm.pct 25";
    const { events, total, complete } = await reportOf([...command(line), ...agents.flags]);
    expect([complete, events.map(({ code }) => code)]).toEqual([true, ["autoterm"]]);
    expect(total.window.endMs - total.window.startMs).toBeLessThan(60_000);
  });

  it("goes on under --autoterm while throughput rises", async ({ command, expect }) => {
    const { events } = await reportOf(
      command("stat --objects 4 --rate 100 --rate.ramp 6s --duration 5s --autoterm --autoterm.dur 2s"),
    );
    expect(events).toEqual([]);
  });

  it("reads a data set, keeps it through mixed, and marks it after a delete", async ({ server, command, expect }) => {
    await reportOf(command("fill --dataset d --objects 20"));
    const filled = await server.keysIn("bench");
    const mixed = await reportOf(command("mixed --dataset d --requests 200 --verify --audit"));
    expect([mixed.prepare, mixed.total.errors, Object.keys(mixed.operations).length]).toEqual([undefined, 0, 4]);
    expect(await server.keysIn("bench")).toEqual(filled);

    await reportOf(command("delete --dataset d --batch 0 --requests 4"));
    const { total, warnings } = await reportOf(command("get --dataset d --access once"));
    expect(total).toMatchObject({ requests: 20, errors: 0, missing: 4 });
    expect(warnings.map(({ code }) => code)).toContain("dataset-partly-deleted");
  });

  const hasTerminal = process.platform === "linux" && spawnSync("script", ["--version"]).status === 0;
  it.runIf(hasTerminal)(
    "asks on a terminal before deleting a whole bucket's keys",
    async ({ server, command, expect }) => {
      await server.send("PutObject", { Bucket: "bench", Key: "theirs", Body: "x" });
      const wrapper = ["sh", "-c", 'exec script -qec "$*" "$0"', join(scratchDirectory(), "typescript")];
      const declined = await runWeft(command("delete --list-existing"), { wrapper, input: "\n" });
      expect([declined.status, declined.stdout]).toEqual([1, expect.stringContaining("Nothing was deleted")]);
      expect(await server.keysIn("bench")).toEqual(["theirs"]);
      await runWeft(command("delete --list-existing"), { wrapper, input: "y\n" });
      expect(await server.keysIn("bench")).toEqual([]);
    },
  );
});
