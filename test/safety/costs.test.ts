// Small inputs that once cost gigabytes or never ended. The caps here are loose, so that a busy machine passes.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { RunFiles } from "../../packages/coordinator/src/output/run-files";
import { RunFileWriter } from "../../packages/coordinator/src/results/run-file/writer";
import { END, feed, request, windowNote } from "../analysis/runs";
import { runNote } from "../runfile/records";
import { scratchDirectory, startWeft } from "../support/weft";
import { on, sceneFor } from "../verdicts/scene";

const MAX_RSS_BYTES = 500e6;
const PEAK =
  'process.on("exit", () => require("node:worker_threads").isMainThread && require("node:fs").writeFileSync("peak", String(process.resourceUsage().maxRSS * 1024)));';

/** Starts weft with 20 CPU-seconds at most. `done` also checks its peak memory. */
function startCapped(args, cwd, cpuSeconds = 20) {
  writeFileSync(join(cwd, "peak.cjs"), PEAK);
  const run = startWeft(args, {
    cwd,
    env: { NODE_OPTIONS: "-r ./peak.cjs" },
    wrapper: ["sh", "-c", `ulimit -t ${cpuSeconds}; exec "$@"`, "sh"],
  });
  const done = run.done.then((result) => {
    expect(Number(readFileSync(join(cwd, "peak"), "utf8"))).toBeLessThan(MAX_RSS_BYTES);
    return result;
  });
  return { ...run, done };
}

const zstd = (start, repeated) =>
  execFileSync("zstd", ["-c"], { input: Buffer.concat([Buffer.from(start), Buffer.alloc(6e7, repeated)]) });
const workflowOf = (work) =>
  `<workload name="x"><storage type="s3" config="endpoint=http://127.0.0.1:1"/><workflow>${Array.from({ length: 20 }, (_, stage) => `<workstage name="s${stage}">${Array.from({ length: 200 }, (_, at) => `<work name="w${at}" workers="1" runtime="1">${work(200 * stage + at)}</work>`).join("")}</workstage>`).join("")}</workflow></workload>`;
const writeAndCheck = (objects, size) =>
  `<operation type="write" ratio="50" config="containers=u(1,10000);objects=${objects};sizes=c(${size})KB"/><operation type="read" ratio="50" config="containers=u(1,10000);objects=${objects};hashCheck=true"/>`;

test.for([
  ["nested.json.zst", () => zstd('{"a":', "["), "nested more than"],
  ["objects.json.zst", () => zstd('{"v":2,"a":[', "{},"), "far more values"],
  ["text.json.zst", () => zstd('{"v":"', "a"), "expands to more than"],
  ["flow.yml", () => "[".repeat(3e6), "nested more than"],
  ["block.yml", () => "- ".repeat(1.5e6), "nested more than"],
  ["long.yml", () => `[${"1,".repeat(1.5e6)}]`, "more than 100000 values"],
  ["alike.xml", () => workflowOf(() => writeAndCheck("u(1,100)", 1)), "Dry run"],
  ["apart.xml", () => workflowOf((at) => writeAndCheck(`c(${at})`, at + 1)), "Dry run"],
  ["sizes.xml", () => workflowOf((at) => writeAndCheck("u(1,100)", 1 + (at % 50))), "in all"],
])("%s ends soon", async ([name, make, outcome]) => {
  const cwd = scratchDirectory();
  writeFileSync(join(cwd, name), make());
  const { status, stderr } = await startCapped(
    name.endsWith(".zst") ? ["analyze", name] : ["run", name, "--dry-run"],
    cwd,
    10,
  ).done;
  expect([status, stderr]).toEqual([outcome === "Dry run" ? 0 : 2, expect.stringContaining(outcome)]);
});

async function savedRun(items) {
  const cwd = scratchDirectory();
  const writer = await RunFileWriter.create(RunFiles.ofOwnName(join(cwd, "run.csv.zst")));
  await feed(writer, [runNote({ plan: {} }), ...items, END]).close();
  return cwd;
}

test("--analyze.out streams a week of 1,000 hosts", async () => {
  const weekMs = 7 * 86_400_000;
  const rows = Array.from({ length: 2000 }, (_, at) =>
    request((at * weekMs) / 2000, 10, { endpoint: `http://s${at % 1000}.example` }),
  );
  const cwd = await savedRun([windowNote(0, weekMs), rows]);
  const run = startCapped("analyze run.csv.zst --analyze.out - --analyze.v --analyze.dur 1m".split(" "), cwd, 60);
  // The whole table has a gigabyte, so the reader leaves early.
  run.child.stdout.on("data", () => run.output.stdout.length > 2e7 && run.child.stdout.destroy());
  expect(await run.done).toMatchObject({ status: 0, stdout: expect.stringContaining("\thttp://s1.example\t60\t") });
});

test("a merge of 250 short runs is analysed", async () => {
  const stages = Array.from({ length: 250 }, (_, stage) => [
    windowNote(stage * 60_000, stage * 60_000 + 1000, { stage }),
    Array.from({ length: 1000 }, (_, at) =>
      request(stage * 60_000 + at, 1 + (at % 9), { stage, key: `${at}`, op: ["GET", "PUT", "STAT", "DELETE"][at % 4] }),
    ),
  ]);
  const { status, stdout } = await startCapped(
    ["analyze", "run.csv.zst", "--format", "json"],
    await savedRun(stages.flat()),
  ).done;
  const report = JSON.parse(stdout);
  // The first stage has full detail and the last has not.
  expect([status, report.total.requests, report.stages[249].total.objectsPerSec]).toEqual([
    0,
    250_000,
    expect.closeTo(report.stages[0].total.objectsPerSec, 3),
  ]);
});

test("--stdout gives up on a reader that stalls, and the run goes on", async (context) => {
  const { cwd, argsOf, bucket } = await sceneFor(context);
  // Long keys fill the limit sooner.
  const run = startCapped(
    argsOf(`stat --objects 4 --obj.size 1KiB --requests 70000 --stdout --stress --prefix ${"p".repeat(900)}`),
    cwd,
    100,
  );
  run.child.stdout.pause();
  run.child.on("exit", () => run.child.stdout.resume());
  const { status, stderr } = await run.done;
  expect([status, stderr, bucket.sortedKeys]).toEqual([3, expect.stringMatching(/64 MiB behind.*Report: STAT/s), []]);
});

describe.concurrent("a server that never comes to an end", () => {
  const pageOf = (token) => ({
    reply: {
      status: 200,
      body: `<ListBucketResult><Name>bench</Name><IsTruncated>true</IsTruncated><NextContinuationToken>${token}</NextContinuationToken></ListBucketResult>`,
    },
  });

  test.for(["list --objects 4 --obj.size 1KiB --requests 2", "put --obj.size 1KiB --requests 4"])(
    "with tokens A, B, A, B does not hold up %s",
    async (line, context) => {
      const { text, bucket } = await sceneFor(
        context,
        on("ListObjectsV2", ({ query }) => pageOf(query.get("continuation-token") === "A" ? "B" : "A")),
      );
      const { status, stderr } = await text(line);
      context
        .expect([status, stderr, bucket.sortedKeys])
        .toEqual([line.startsWith("list") ? 4 : 3, expect.stringContaining("does not advance"), []]);
    },
  );

  test("with a body at a byte a second gets 30 s after the deadline", async (context) => {
    let timer: NodeJS.Timeout;
    context.onTestFinished(() => clearInterval(timer));
    const trickle = on("GetObject", ({ socket }) => {
      if (timer) return { delayMs: 20 };
      socket.write("HTTP/1.1 200 OK\r\ncontent-length: 1024\r\n\r\n");
      timer = setInterval(() => socket.write("x"), 1000);
      return { hang: true };
    });
    const { total } = await (await sceneFor(context, trickle)).json(
      "get --objects 2 --obj.size 1KiB --concurrent 2 --duration 1s",
    );
    context.expect(total.errorsByClass).toEqual({ timeout: 1 });
  });
});
