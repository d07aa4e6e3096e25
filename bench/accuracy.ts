// Reported GET latency against the time for which the server held each request.
import { percent, printTable, verdict } from "./support/figures";
import { outOfTheWay, startAgent, startNullServer } from "./support/processes";
import { KiB, MiB, nullSet, RUN_MS, runGroups, sample, WARMUP_MS } from "./support/runs";

const stop = { durationMs: RUN_MS - WARMUP_MS };
const reads = (workers, pacing) => ({ workers, pacing, operations: [{ type: "get" }], warmupMs: WARMUP_MS, stop });
const uploads = (perSecond) => ({ ...reads(4, { kind: "limited", perSecond }), operations: [{ type: "put", set: 1 }] });

const CASES = [
  { title: "1 ms, 4 in flight", delayMs: 1, groups: [reads(4)] },
  { title: "10 ms, 100 in flight", delayMs: 10, groups: [reads(100)] },
  { title: "100 ms, 1,000 in flight", delayMs: 100, groups: [reads(1000)] },
  { title: "10 ms, open loop at 2,000/s", delayMs: 10, groups: [reads(64, { kind: "open", perSecond: 2000 })] },
  { title: "10 ms, beside 300 MiB/s of signed 10 MiB PUTs", delayMs: 10, groups: [reads(16), uploads(30)] },
  {
    title: "10 ms, beside 800 MiB/s of unsigned ones",
    delayMs: 10,
    groups: [reads(16), uploads(80)],
    signPayload: false,
  },
];

export async function accuracy(filter) {
  const rows = [];
  for (const { title, delayMs, groups, signPayload } of CASES.filter(({ title }) => title.match(filter))) {
    const [server, agent] = await Promise.all([startNullServer(), startAgent()]);
    const sets = [nullSet(4 * KiB, { delayUs: delayMs * 1000 }), nullSet(10 * MiB)];
    const [{ cpu }, summary] = await Promise.all([
      sample(server, agent.pid, ["get"]),
      outOfTheWay(() => runGroups(server, [agent.address], sets, groups, { target: { signPayload } })),
    ]);
    const { heldUs, held } = await server.tally();
    await Promise.all([agent.stop(), server.stop()]);
    const trueMs = heldUs / held / 1000;
    const { mean, p50, p99 } = summary.operations.GET.latencyMs;
    const allowedMs = Math.max(0.3, trueMs * 0.02);
    rows.push([
      title,
      percent(cpu),
      ...[trueMs, mean, p50, p99].map((ms) => ms.toFixed(2)),
      verdict(`mean within ${allowedMs.toFixed(1)} ms`, Math.abs(mean - trueMs) <= allowedMs),
    ]);
  }
  printTable(["Server's delay", "Agent CPU", "True mean, ms", "Reported mean", "p50", "p99", "Target"], rows);
}
