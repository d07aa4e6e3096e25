// Starts Garage and MinIO on loopback, runs examples/suites/garage-vs-minio.yml and prints its table as Markdown.
// Arguments go on to `weft suite`, so `--cycles 2 --cap.size 1MiB --cap.objects 20` makes a quick trial.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const pathOf = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const importTypeScript = async (path) => (await runnerImport(pathOf(path))).module;
const { startGarage, startMinio } = await importTypeScript("test/support/servers.ts");
const { publishBucket, targetsOn } = await importTypeScript("test/studies/public-buckets.ts");
const { formatBytes, formatCount } = await importTypeScript("packages/shared/src/base/format.ts");

const NAMES = { put: "Upload", signed: "Download by API", anonymous: "Download by HTTP", delete: "Delete" };
const TARGETS = { garage: "Garage", minio: "MinIO" };

function lineOf({ operation, download, count, sizeBytes, cells, leader }) {
  const times = cells.map(({ elapsedMs }) => (elapsedMs ? formatCount(elapsedMs.mean) : "no valid run"));
  const { value, low, high, verdict } = cells.find(({ target }) => target !== leader).ratio ?? {};
  const ahead = verdict === "no clear difference" ? verdict : TARGETS[leader];
  const interval = low && `${low.toFixed(2)} to ${high.toFixed(2)}`;
  const objects = `${formatCount(count)} × ${formatBytes(sizeBytes)}`;
  return `| ${[objects, NAMES[download ?? operation], ...times, ahead, value?.toFixed(2), interval].join(" | ")} |`;
}

const servers = { garage: await startGarage(), minio: await startMinio({ drives: 1 }) };
const folder = mkdtempSync(join(tmpdir(), "weft-garage-vs-minio-"));
try {
  await publishBucket(servers);
  const { flags, env } = targetsOn(servers);
  const suite = ["suite", pathOf("examples/suites/garage-vs-minio.yml"), "--out", folder, ...flags];
  const weft = spawn(
    process.execPath,
    [pathOf("dist/weft.js"), ...suite, ...process.argv.slice(2), "--format", "json"],
    {
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const [{ rows, leftOut, warnings }, [status]] = await Promise.all([json(weft.stdout), once(weft, "close")]);
  console.log("| Objects | Operation | Garage, ms | MinIO, ms | Ahead | Ratio | 95% interval |");
  console.log("|---|---|---:|---:|---|---:|---|");
  for (const row of rows) console.log(lineOf(row));
  for (const { target, row, cause } of leftOut) console.error(`Left out: ${target}, ${row}: ${cause}`);
  for (const { message } of warnings) console.error(`Warning: ${message}`);
  process.exitCode = status;
} finally {
  await Promise.all(Object.values(servers).map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
}
