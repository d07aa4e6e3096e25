import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const CACHE = join(homedir(), ".cache", "weft");

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const onPath = (program) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, program))
    .find(isExecutable);

/** Each caller installs into a folder of its own and links it last, so nobody ever sees half an installation. */
function install(folder, packages) {
  const prefix = join(CACHE, `${folder}.${process.pid}`);
  mkdirSync(CACHE, { recursive: true });
  const { status, stderr, error } = spawnSync(
    "micromamba",
    ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages],
    { encoding: "utf8" },
  );
  try {
    if (status !== 0) return error?.message ?? stderr.trim();
    symlinkSync(prefix, join(CACHE, folder));
  } catch (linkError) {
    rmSync(prefix, { recursive: true, force: true });
    if (linkError.code !== "EEXIST") throw linkError;
  }
}

/** Fails under CI; otherwise says loudly what will be skipped. */
export function reportMissing(what) {
  if (process.env.CI) throw new Error(`CI needs ${what}.`);
  process.stderr.write(`\n*** SKIPPING the tests that need ${what}. ***\n\n`);
}

/**
 * A program's path, from PATH or else from conda-forge's `packages`, installed once in `~/.cache/weft/<folder>`.
 * `ignorePath` is for a certain version. Undefined if it cannot be had, for `describe.skipIf(!path)`.
 */
export function findTool(program, { packages = [], folder = program, ignorePath = false } = {}) {
  const cached = join(CACHE, folder, "bin", program);
  const found = (ignorePath ? undefined : onPath(program)) ?? (existsSync(cached) ? cached : undefined);
  if (found) return found;
  const failure = packages.length > 0 ? install(folder, packages) : undefined;
  if (existsSync(cached)) return cached;
  reportMissing(`${program}, which is not on PATH${failure ? ` and could not be installed (${failure})` : ""}`);
}

/** `minio`, `garage` or `weed`. */
export const findServer = (program) =>
  findTool(program, { packages: ["minio-server", "garage", "seaweedfs"], folder: "tools" });

/** `mc` on PATH may be Midnight Commander. */
export const findMinioClient = () => findTool("mc", { packages: ["minio-client"], ignorePath: true });
