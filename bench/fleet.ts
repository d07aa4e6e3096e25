// 100 agents over real WebSockets, in four processes, against 120 endpoints.
import { join } from "node:path";
import { Phase } from "../packages/shared/src/records/batch";
import { alternate, printTable, verdict, whole } from "./support/figures";
import { linesOf, start, startNullServer } from "./support/processes";
import { KiB, nullSet, runGroups } from "./support/runs";

const [PROCESSES, AGENTS, ENDPOINTS] = [4, 100, 120];

async function runOnce(server, addresses, prepared) {
  const firstStartsNs = new Map();
  const observer = {
    batch({ count, strings, client, startNs, phase }) {
      if (phase[0] === Phase.prepare) return;
      const name = strings[client[0]];
      firstStartsNs.set(name, Math.min(firstStartsNs.get(name) ?? Infinity, ...startNs.subarray(0, count)));
    },
  };
  const endpoints = Array.from({ length: ENDPOINTS }, (_, at) => ({ host: `127.0.0.${at + 1}`, port: server.port }));
  const group = { workers: 2 * AGENTS, operations: [{ type: "get" }], stop: { durationMs: 5000 } };
  const startedMs = performance.now();
  const summary = await runGroups(
    server,
    addresses,
    [nullSet(4 * KiB, { delayUs: 200_000, count: 10 * AGENTS })],
    [group],
    {
      target: { endpoints },
      observers: [observer],
      prepare: prepared ? { workers: group.workers, operations: [{ type: "fill" }] } : undefined,
    },
  );
  const starts = [...firstStartsNs.values()];
  return {
    agents: starts.length,
    hosts: summary.hosts.length,
    spreadMs: (Math.max(...starts) - Math.min(...starts)) / 1e6,
    uncertaintyMs: Math.max(...summary.agents.map(({ clock }) => clock.uncertaintyMs)),
    seconds: (performance.now() - startedMs) / 1000,
  };
}

export async function fleet() {
  const server = await startNullServer();
  const hosts = Array.from({ length: PROCESSES }, () =>
    start([process.execPath, join(import.meta.dirname, "many-agents.mjs"), AGENTS / PROCESSES]),
  );
  const addresses = await Promise.all(
    hosts.map(async ({ child }) => JSON.parse((await linesOf(child.stdout).next()).value)),
  );
  const runs = await alternate({
    "After a prepare stage": () => runOnce(server, addresses.flat(), true),
    "As the threads' first requests": () => runOnce(server, addresses.flat(), false),
  });
  await Promise.all([server, ...hosts].map((each) => each.stop()));
  printTable(
    ["GETs", "Agents", "Endpoints", "First to last start", "Target", "Worst clock uncertainty", "A 5 s run, in all"],
    Object.entries(runs).map(([title, run]) => [
      title,
      run.agents,
      run.hosts,
      `${whole(run.spreadMs)} ms`,
      verdict("50 ms", run.spreadMs <= 50),
      `${run.uncertaintyMs.toFixed(1)} ms`,
      `${whole(run.seconds)} s`,
    ]),
  );
}
