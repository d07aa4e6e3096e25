// What a record costs the coordinator, live and in `analyze`.
import { statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Aggregator } from "../packages/coordinator/src/analysis/aggregator";
import { RunFileWriter } from "../packages/coordinator/src/runfile/writer";
import { decodeBatch, encodeBatch } from "../packages/shared/src/records/codec";
import { alternate, printTable, verdict, whole } from "./support/figures";
import { scratch, start, startAgent, startNullServer, WEFT } from "./support/processes";
import { KiB, nullSet, RUN_MS, runGroups, sample } from "./support/runs";

/** The shipped coordinator during a real run, and the time from the run's last request to its report. */
async function live(server, agent) {
  const flags = [
    "--host",
    `127.0.0.1:${server.port}`,
    "--bucket",
    "null-4096",
    "--obj.size",
    "4KiB",
    "--access-key",
    "bench",
    "--secret-key",
    "benchmark-secret",
  ];
  const coordinator = start([
    process.execPath,
    WEFT,
    "get",
    ...flags,
    "--warp-client",
    agent.address,
    "--concurrent",
    32,
    "--duration",
    "17s",
    "--format",
    "json",
    "--noclear",
  ]);
  let reportedMs = 0;
  coordinator.child.stdout.once("readable", () => (reportedMs = Date.now()));
  const [{ perCpuSecond }, report] = await Promise.all([
    sample(server, coordinator.pid, ["get"], { warmupMs: 6000, sampleMs: 10_000 }),
    text(coordinator.child.stdout).then(JSON.parse),
  ]);
  return { perCpuSecond, reportMs: reportedMs - report.originMs - report.total.window.endMs };
}

async function realRecords(server, agent) {
  const run = { notes: [], batches: [] };
  const observer = { note: (note) => run.notes.push(note), batch: (batch) => run.batches.push(encodeBatch(batch)) };
  const operations = ["get", "get", "stat", "put", "delete"].map((type) => ({ type }));
  await runGroups(
    server,
    [agent.address],
    [nullSet(4 * KiB)],
    [{ workers: 32, operations, stop: { durationMs: RUN_MS } }],
    { observers: [observer] },
  );
  return run;
}

/** Replays a real run's batches, each pass later than the last, as fast as they are decoded, counted and archived. */
async function replay({ notes, batches }, rows, file) {
  const [writer, aggregator] = [await RunFileWriter.create(file), new Aggregator()];
  const note = (each) => [writer, aggregator].map((sink) => sink.note(each));
  for (const each of notes) if (each.type === "run" || each.type === "agent") note(each);
  const [cpuBefore, startedMs] = [process.cpuUsage(), performance.now()];
  let count = 0;
  for (let at = 0; count < rows; at++) {
    const batch = decodeBatch(batches[at % batches.length]);
    const shiftNs = Math.floor(at / batches.length) * RUN_MS * 1e6;
    for (let row = 0; row < batch.count; row++) batch.startNs[row] += shiftNs;
    aggregator.batch(batch);
    writer.batch(batch);
    count += batch.count;
    if (writer.pendingRows > 200_000) await writer.flush();
  }
  note({ type: "end", atMs: 0 });
  await writer.close();
  const { user, system } = process.cpuUsage(cpuBefore);
  const seconds = (performance.now() - startedMs) / 1000;
  return { count, perCpuSecond: (count * 1e6) / (user + system), cores: (user + system) / 1e6 / seconds };
}

async function analyze(file, rows) {
  const usage =
    "data:text/javascript,import{isMainThread as main}from'node:worker_threads';if(main)process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
  const { child } = start([process.execPath, "--import", usage, WEFT, "analyze", file, "--format", "json"]);
  const [report, { userCPUTime, systemCPUTime, maxRSS }] = await Promise.all(
    [child.stdout, child.stderr].map((stream) => text(stream).then(JSON.parse)),
  );
  if (report.total.requests !== rows) throw new Error(`analyze counted ${report.total.requests} of ${rows} rows.`);
  return { perCpuSecond: (rows * 1e6) / (userCPUTime + systemCPUTime), peakMB: maxRSS * 0.001024 };
}

export async function records() {
  const [server, agent] = await Promise.all([startNullServer(), startAgent()]);
  const { run } = await alternate({ run: () => live(server, agent) });
  const real = await realRecords(server, agent);
  await Promise.all([agent.stop(), server.stop()]);
  const rows = [
    [
      "Coordinator in a run: records per CPU-second",
      whole(run.perCpuSecond),
      verdict("300,000", run.perCpuSecond >= 300_000),
    ],
    ["From the deadline to the report", `${whole(run.reportMs)} ms`, verdict("2 s", run.reportMs <= 2000)],
  ];
  for (const millions of [1, 20]) {
    const file = join(scratch, `${millions}.csv.zst`);
    const written = await replay(real, millions * 1e6, file);
    const { read } = await alternate({ read: () => analyze(file, written.count) }, millions > 1 ? 1 : undefined);
    if (millions > 1) {
      rows.push(
        [
          "Ingest at full speed: records per CPU-second",
          whole(written.perCpuSecond),
          verdict("300,000", written.perCpuSecond >= 300_000),
        ],
        ["Ingest at full speed: cores used", written.cores.toFixed(2)],
        [
          "Bytes per record: on the wire, in the file",
          `${whole(real.batches[1].length / decodeBatch(real.batches[1]).count)}, ${whole(statSync(file).size / written.count)}`,
        ],
      );
    }
    rows.push(
      [
        `analyze, ${millions} million rows: rows per CPU-second`,
        whole(read.perCpuSecond),
        verdict("400,000", read.perCpuSecond >= 400_000),
      ],
      [
        `analyze, ${millions} million rows: peak memory`,
        `${whole(read.peakMB)} MB`,
        verdict("250 MB", read.peakMB < 250),
      ],
    );
  }
  printTable(["Figure", "Measured", "Target"], rows);
}
