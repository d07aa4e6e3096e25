// Work per CPU-second of the agent's process, beside wrk's and, if it is on PATH, warp's.
import { spawnSync } from "node:child_process";
import { piecesOf } from "../packages/agent/src/payload/content";
import { GeneratedContent } from "../packages/agent/src/payload/generated";
import { namerOf } from "../packages/shared/src/objects/keys";
import { alternate, percent, printTable, ROUNDS, verdict, whole } from "./support/figures";
import { pinnedTo, start, startAgent, startNullServer } from "./support/processes";
import { KiB, MiB, nullSet, sample, sampleAgent } from "./support/runs";

const [CLIENT_CORE, SERVER_CORE] = [0, 1];
const CONNECTIONS = 32;
const hasWarp = spawnSync("warp", ["--version"]).status === 0;

const get = { operations: [{ type: "get" }], kinds: ["get"], warp: ["get", "--objects", CONNECTIONS] };
const put = { operations: [{ type: "put" }], kinds: ["put"], warp: ["put"] };
const unsignedPut = { ...put, settings: { signPayload: false }, warp: ["put", "--disable-sha256-payload"] };
const shares = Object.entries({ get: 45, stat: 30, put: 15, delete: 10 }).map(([type, weight]) => ({ type, weight }));

const CASES = [
  { title: "4 KiB GET", ...get, bytes: 4 * KiB, target: 0.55 },
  { title: "4 KiB PUT, signed", ...put, bytes: 4 * KiB, target: 0.4 },
  { title: "10 MiB GET", ...get, bytes: 10 * MiB, target: 3 },
  { title: "10 MiB PUT, unsigned", ...unsignedPut, bytes: 10 * MiB, target: 2.3 },
  { title: "10 MiB PUT, signed", ...put, bytes: 10 * MiB, target: 0.65 },
  { title: "10 MiB GET, verified", ...get, warp: undefined, bytes: 10 * MiB, verify: true },
  { title: "STAT", operations: [{ type: "stat" }], kinds: ["head"], bytes: 4 * KiB },
  { title: "4 KiB mixed", operations: shares, kinds: ["get", "head", "put", "delete"], bytes: 4 * KiB },
  {
    title: "LIST, per entry in pages of 1,000",
    operations: [{ type: "list", options: { maxKeys: 1000 } }],
    keys: { prefix: "is-listed", folders: CONNECTIONS, count: CONNECTIONS * 1000 },
    kinds: ["list"],
    bytes: 4 * KiB,
    objects: 1000,
  },
  {
    title: "DELETE, per key in batches of 100",
    operations: [{ type: "delete", options: { batch: 100 } }],
    kinds: ["delete"],
    bytes: 4 * KiB,
    objects: 100,
  },
  { title: "4 KiB GET, TLS", ...get, bytes: 4 * KiB, tls: true },
  { title: "10 MiB GET, TLS", ...get, bytes: 10 * MiB, tls: true },
  { title: "10 MiB PUT, TLS", ...unsignedPut, bytes: 10 * MiB, tls: true },
  { title: "4 KiB GET, --engine sdk", ...get, warp: undefined, bytes: 4 * KiB, settings: { engine: "sdk" } },
];

function bytesOfFirstObject({ keys, sizes }) {
  const law = { compressRatio: 1, dedupeRatio: 1, zeros: false };
  const key = namerOf({ prefix: "", folders: 256, ...keys })(0);
  return Buffer.concat([...piecesOf(new GeneratedContent(key, 0, sizes.bytes, law))]);
}

async function sampleProgram(server, command, kinds) {
  const client = start(command, { core: CLIENT_CORE, stdio: "ignore" });
  const figures = await sample(server, client.pid, kinds);
  await client.stop();
  return figures;
}

async function measure({ operations, kinds, bytes, keys, settings, verify, tls, warp, target }) {
  // A verified read needs the true bytes, so its set has one object, which the server is given.
  const set = nullSet(bytes, verify ? { count: 1 } : keys);
  const body = bytesOfFirstObject(set);
  const server = await startNullServer({ tls, body, core: SERVER_CORE });
  const agent = await startAgent({ core: CLIENT_CORE });
  const host = `127.0.0.1:${server.port}`;
  const seconds = "60s";
  const wrk = [
    "wrk",
    "-t1",
    `-c${CONNECTIONS}`,
    `-d${seconds}`,
    `${tls ? "https" : "http"}://${host}/null-${bytes}/key`,
  ];
  const warpFlags = [
    "--host",
    host,
    "--bucket",
    `null-${bytes}`,
    "--obj.size",
    bytes,
    "--concurrent",
    CONNECTIONS,
    "--duration",
    seconds,
    "--access-key",
    "bench",
    "--secret-key",
    "benchmark-secret",
    "--region",
    "us-east-1",
    "--noclear",
    ...(tls ? ["--tls", "--insecure"] : []),
  ];
  const measurements = {
    wrk: () => sampleProgram(server, wrk, ["get"]),
    weft: () => sampleAgent(server, agent, kinds, set, { workers: CONNECTIONS, operations, verify }, settings),
    ...(hasWarp && warp && { warp: () => sampleProgram(server, ["warp", ...warp, ...warpFlags], kinds) }),
  };
  const results = await alternate(measurements, target || verify ? 2 * ROUNDS + 1 : ROUNDS);
  await Promise.all([agent.stop(), server.stop()]);
  return results;
}

export async function speed(filter) {
  const rows = [];
  for (const each of CASES.filter(({ title }) => title.includes(filter))) {
    const { wrk, weft, warp } = await pinnedTo(SERVER_CORE, () => measure(each));
    console.error(`Measured ${each.title}.`);
    const perCpuSecond = weft.perCpuSecond * (each.objects ?? 1);
    const ratio = weft.perCpuSecond / wrk.perCpuSecond;
    const amount = (rate) => (each.bytes >= MiB ? `${whole((rate * each.bytes) / MiB)} MiB` : whole(rate));
    rows.push([
      each.title,
      amount(perCpuSecond),
      (1e6 / perCpuSecond).toFixed(perCpuSecond > 1e6 ? 2 : 1),
      ...(each.objects ? ["", ""] : [amount(wrk.perCpuSecond), ratio.toFixed(ratio < 0.1 ? 3 : 2)]),
      each.target && verdict(each.target, ratio >= each.target),
      `${percent(weft.cpu)}, ${percent(weft.serverCpu)}`,
      `${percent(wrk.cpu)}, ${percent(wrk.serverCpu)}`,
      ...(hasWarp ? [warp && (warp.perCpuSecond / wrk.perCpuSecond).toFixed(2)] : []),
    ]);
  }
  const header = [
    "Case",
    "weft per CPU-second",
    "µs each",
    "wrk GET per CPU-second",
    "× wrk",
    "Target",
    "CPU: weft, server",
    "CPU: wrk, server",
  ];
  printTable([...header, ...(hasWarp ? ["warp × wrk"] : [])], rows);
}
