import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { usableCores } from "./settings";

test.each([
  ["no control group", "", {}, availableParallelism()],
  ["no quota", "0::/\n", { "cpu.max": "max 100000\n" }, availableParallelism()],
  ["a container's quota", "0::/\n", { "cpu.max": "50000 100000\n" }, 0.5],
  ["a parent's quota", "0::/a/b\n", { "a/cpu.max": "25000 100000\n", "a/b/cpu.max": "max 100000\n" }, 0.25],
  [
    "version 1",
    "4:cpu,cpuacct:/x\n0::/\n",
    { "cpu/cpu.cfs_quota_us": "75000\n", "cpu/cpu.cfs_period_us": "100000\n" },
    0.75,
  ],
  [
    "version 1 without a quota",
    "4:cpu:/\n",
    { "cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n" },
    availableParallelism(),
  ],
])("usable cores with %s", (_case, membership, files, cores) => {
  const root = mkdtempSync(join(tmpdir(), "weft-cores-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const tree = Object.entries(files).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]);
  for (const [path, text] of [["proc/self/cgroup", membership], ...tree]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  expect(usableCores(root)).toBe(cores);
});
