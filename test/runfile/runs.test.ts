import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startScriptedS3 } from "../support/scripted-s3";
import { reportOf, runWeft, scratchDirectory } from "../support/weft";

let reads = 0;
const server = await startScriptedS3({
  hook: ({ operation }) =>
    operation === "GetObject" && ++reads % 10 === 0 ? { error: [503, "SlowDown"] } : { delayMs: 5 },
});
afterAll(() => server.stop());

const get = (bucket, ...flags) => [
  "get",
  ...server.flags,
  "--bucket",
  bucket,
  "--objects",
  10,
  "--obj.size",
  "1KiB",
  "--concurrent",
  2,
  ...flags,
];

test.concurrent("a file of format 1 opens whole", async () => {
  const path = resolve("test/fixtures/format-1.csv.zst");
  const report = await reportOf(["analyze", path]);
  expect(report).toMatchObject({ complete: true, run: { format: 1, command: "mixed" }, prepare: { requests: 20 } });
  expect(report.agents).toHaveLength(2);
  // What the run that made the file printed.
  const printed = JSON.parse(readFileSync("test/fixtures/format-1.json", "utf8"));
  for (const [op, { requests, errors, bytes, objectsPerSec, meanMs }] of Object.entries(printed)) {
    expect(report.operations[op]).toMatchObject({
      requests,
      errors,
      bytes,
      objectsPerSec: expect.closeTo(objectsPerSec, 2),
      latencyMs: { mean: expect.closeTo(meanMs, 3) },
    });
  }
});

test.concurrent("a run's two files give its report again, and cmp finds no change between them", async () => {
  const cwd = scratchDirectory();
  const live = await reportOf(get("twice", "--duration", "2s", "--prefix", "=a#", "--benchdata", "run"), { cwd });
  expect(live.operations.GET.errors).toBeGreaterThan(0);
  expect(await reportOf(["analyze", "run.csv.zst"], { cwd })).toEqual(live);

  const { operations } = await reportOf(["cmp", "run.csv.zst", "run.json.zst"], { cwd });
  for (const figure of ["bytesPerSec", "objectsPerSec", "successPercent", "latencyMs.mean"]) {
    expect(operations.GET.changes[figure].percent, figure).toBeCloseTo(0, 2);
  }
});

test.concurrent("a file that can grow no more still opens, and the run gives its whole report", async () => {
  const cwd = scratchDirectory();
  const args = get("full", "--duration", "4s", "--benchdata", "run", "--full", "--format", "json");
  // 12 blocks of 512 bytes: room for the prepare and some of the reads.
  const live = await runWeft(args, { cwd, wrapper: ["sh", "-c", 'ulimit -f 12 && exec "$@"', "sh"] });
  const { requests } = server.tally(({ bucket }) => bucket === "full").GetObject;
  expect([live.status, JSON.parse(live.stdout).operations.GET.requests]).toEqual([3, requests]);
  expect(live.stdout).toContain("file too large");

  execFileSync("zstd", ["-qt", join(cwd, "run.csv.zst")]);
  const saved = await reportOf(["analyze", "run.csv.zst"], { cwd, status: 3 });
  expect(saved.prepare.requests).toBe(10);
  expect(saved.total.requests).toBeLessThan(requests);
});
