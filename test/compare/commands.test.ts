import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { reportOf, runWeft, scratchDirectory } from "../support/weft";

const sample = (name) => resolve(`test/fixtures/warp/${name}.zst`);
const [SLOWER, FASTER] = [sample("put-client1.csv"), sample("put-client2.csv")];

/** Three runs made from one sample, each without another of every 50 rows. */
function folderOfRuns(file) {
  const folder = scratchDirectory();
  const lines = execFileSync("zstd", ["-dc", file], { encoding: "utf8" }).split("\n");
  for (const run of [1, 2, 3]) {
    writeFileSync(join(folder, `${run}.csv`), lines.filter((_, line) => line % (50 + run) !== 20).join("\n"));
  }
  writeFileSync(join(folder, "notes.txt"), "not a run");
  return folder;
}

test.concurrent("cmp prints warp's lines for a run with errors", async () => {
  const { status, stdout } = await runWeft(["cmp", SLOWER, sample("put-node-killed.csv")]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Operation: PUT\nConcurrency: 4 -> \d+\nObject size: 256 KiB -> 64 KiB\n/m);
  expect(stdout).toContain("Errors: 0 -> 16");
  for (const label of ["Average", "Fastest", "50% Median", "Slowest"]) {
    expect(stdout).toMatch(
      new RegExp(
        `^\\* ${label}: [+-][\\d.]+% \\([+-][\\d.]+ MiB/s\\) throughput, [+-][\\d.]+% \\([+-][\\d.]+\\) obj/s$`,
        "m",
      ),
    );
  }
});

test.concurrent("a regression exits with 4, and the reverse with 0", async () => {
  const worse = await runWeft(["cmp", FASTER, SLOWER, "--fail-on-regression", "5%"]);
  expect([worse.status, worse.stdout]).toEqual([4, expect.stringMatching(/Regression above 5%: PUT throughput -3\d/)]);
  expect((await runWeft(["cmp", SLOWER, FASTER, "--fail-on-regression", "5%"])).status).toBe(0);
});

test.concurrent("folders are sides, and the page carries the verdict", async () => {
  const page = join(scratchDirectory(), "page.html");
  const report = await reportOf(["cmp", folderOfRuns(SLOWER), "vs", folderOfRuns(FASTER), "--html", page]);
  expect([report.before.length, report.after.length]).toEqual([3, 3]);
  expect(report.operations.PUT.changes.bytesPerSec).toMatchObject({
    percent: expect.closeTo(49, -1),
    judgement: { noise: "beyond", direction: "better" },
  });
  expect(readFileSync(page, "utf8")).toContain(report.verdict);
});

test.concurrent("cmp takes a CSV against JSON, and stdin", async () => {
  const input = readFileSync(sample("mixed-aggregated.json"));
  const report = await reportOf(["cmp", sample("mixed-4hosts.csv"), "-"], { input });
  expect(Object.keys(report.operations)).toEqual(["DELETE", "GET", "PUT", "STAT"]);
  expect(Math.abs(report.total.changes.objectsPerSec.percent)).toBeLessThan(3);
  expect(report.warnings.map(({ code }) => code)).toContain("approximate-percentiles");
});

test.concurrent("a cut run makes a comparison partial", async () => {
  const input = readFileSync(sample("mixed-4hosts.csv")).subarray(0, 100_000);
  expect((await reportOf(["cmp", sample("mixed-4hosts.csv"), "-"], { input, status: 3 })).complete).toBe(false);
});

test.concurrent.each([
  [[SLOWER], "cmp needs two sides"],
  [[SLOWER, FASTER, SLOWER], "BEFORE... vs AFTER..."],
  [[SLOWER, FASTER, "--fail-on-regression", "0.05"], "is not a percentage"],
])("bad usage %# of cmp exits with 2", async (args, message) => {
  expect(await runWeft(["cmp", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test.concurrent("merge names its file, and analyze opens it from stdin", async () => {
  const cwd = scratchDirectory();
  copyFileSync(SLOWER, join(cwd, "a.csv.zst"));
  const { status, stdout } = await runWeft(["merge", "a.csv.zst", FASTER], { cwd });
  const [name] = readdirSync(cwd).filter((name) => name.startsWith("weft-merge-"));
  expect([status, stdout]).toEqual([0, `Merged 1,538 requests of 2 runs into ${name}\n`]);
  const input = execFileSync("zstd", ["-dc", join(cwd, name)]);
  expect((await reportOf(["analyze", "-"], { input })).operations.PUT.requests).toBe(1538);
});
