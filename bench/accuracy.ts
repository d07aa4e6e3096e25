// Reported GET latency against the time for which the server held each request.
import { setTimeout as sleep } from "node:timers/promises";
import { Phase } from "../packages/shared/src/records/batch";
import { alternate, percent, printTable, verdict } from "./support/figures";
import { outOfTheWay, startAgent, startNullServer } from "./support/processes";
import { KiB, MiB, nullSet, runGroups, sample, untilRequests } from "./support/runs";

/** At these low rates V8 takes two seconds to compile a new thread's code. */
const WARMUP_MS = 3000;
const MEASURED_MS = 5000;
const stop = { durationMs: MEASURED_MS };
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

async function measure({ delayMs, groups, signPayload }) {
  const [server, agent] = await Promise.all([startNullServer(), startAgent()]);
  const sets = [nullSet(4 * KiB, { delayUs: delayMs * 1000 }), nullSet(10 * MiB)];
  const warmup = { totalMs: 0, requests: 0 };
  const countWarmup = ({ count, strings, op, phase, durationNs, delayNs }) => {
    for (let row = 0; row < count; row++) {
      if (phase[row] !== Phase.warmup || strings[op[row]] !== "GET") continue;
      warmup.totalMs += (durationNs[row] + Math.max(0, delayNs[row])) / 1e6;
      warmup.requests++;
    }
  };
  const options = { target: { signPayload }, observers: [{ batch: countWarmup }] };
  const [{ cpu }, afterWarmup, summary] = await Promise.all([
    sample(server, agent.pid, ["get"], { warmupMs: WARMUP_MS, sampleMs: MEASURED_MS - 500 }),
    untilRequests(server, ["get"], { get: 0 })
      .then(() => sleep(WARMUP_MS))
      .then(() => server.tally()),
    outOfTheWay(() => runGroups(server, [agent.address], sets, groups, options)),
  ]);
  const { heldUs, held } = await server.tally();
  await Promise.all([agent.stop(), server.stop()]);
  const trueMs = (heldUs - afterWarmup.heldUs) / (held - afterWarmup.held) / 1000;
  const { mean, p99 } = summary.operations.GET.latencyMs;
  const coldErrorMs = warmup.totalMs / warmup.requests - afterWarmup.heldUs / afterWarmup.held / 1000;
  return { cpu, trueMs, errorMs: mean - trueMs, p99, coldErrorMs };
}

export async function accuracy(filter) {
  const cases = CASES.filter(({ title }) => title.match(filter));
  const results = await alternate(Object.fromEntries(cases.map((each) => [each.title, () => measure(each)])));
  printTable(
    [
      "Server's delay",
      "Agent CPU",
      "True mean, ms",
      "Error of the mean",
      "Reported p99",
      "Error while warming up",
      "Target",
    ],
    Object.entries(results).map(([title, { cpu, trueMs, errorMs, p99, coldErrorMs }]) => {
      const allowedMs = Math.max(0.3, trueMs * 0.02);
      return [
        title,
        percent(cpu),
        ...[trueMs, errorMs, p99, coldErrorMs].map((ms) => ms.toFixed(2)),
        verdict(`within ${allowedMs.toFixed(1)} ms`, Math.abs(errorMs) <= allowedMs),
      ];
    }),
  );
}
