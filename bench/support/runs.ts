import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { executePlan } from "../../packages/coordinator/src/run/execute";
import { randomId } from "../../packages/shared/src/objects/keys";
import { parsePlan } from "../../packages/shared/src/plan/plan";
import { cpuSeconds, scratch } from "./processes";

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;

/** The null server has every object, so nothing needs preparing. */
export const nullSet = (bytes, { delayUs = 0, ...keys } = {}) => ({
  keys: {
    kind: "computed",
    buckets: [`null-${bytes}${delayUs ? `-${delayUs}` : ""}`],
    id: randomId(),
    count: 1e9,
    ...keys,
  },
  sizes: { kind: "fixed", bytes },
});

/** Runs groups side by side on the given agents, recording to a run file as any run does. */
export async function runGroups(
  server,
  addresses,
  sets,
  groups,
  { target = {}, observers = [], prepare = undefined } = {},
) {
  const plan = parsePlan({
    runId: randomId(),
    seed: 1,
    agents: addresses.length,
    target: {
      endpoints: [{ host: "127.0.0.1", port: server.port }],
      tls: server.ca && { ca: server.ca },
      credentials: { kind: "keys", accessKey: "benchmark-access", secretKey: "benchmark-secret-key" },
      ...target,
    },
    setup: { buckets: [] },
    sets,
    stages: [
      ...(prepare ? [{ name: "prepare", phase: "prepare", groups: [prepare] }] : []),
      { name: "bench", phase: "measured", groups },
    ],
  });
  const about = { command: "bench", commandLine: "", settings: {}, labels: {} };
  const file = join(scratch, "run.csv.zst");
  const { summary } = await executePlan(plan, {
    fleet: { addresses },
    file,
    about,
    observers,
    agentsOnly: true,
    quiet: true,
  });
  if (!summary.complete || summary.total.errors > 0) {
    throw new Error(`The run failed: ${JSON.stringify([summary.total.errorsByClass, summary.warnings])}`);
  }
  return summary;
}

export const WARMUP_MS = 1000;
export const SAMPLE_MS = 2000;
/** Long enough that a client is still running when its sample ends. */
export const RUN_MS = WARMUP_MS + SAMPLE_MS + 1500;

/** Samples a running client from outside: the server counts its requests, and the kernel its CPU time. */
export async function sample(server, pid, kinds, { warmupMs = WARMUP_MS, sampleMs = SAMPLE_MS } = {}) {
  const read = async () => {
    const tally = await server.tally();
    const requests = kinds.reduce((sum, kind) => sum + tally[kind], 0);
    return { requests, cpu: cpuSeconds(pid), serverCpu: cpuSeconds(server.pid), seconds: performance.now() / 1000 };
  };
  const idle = await read();
  for (let waits = 0; (await read()).requests === idle.requests; waits++) {
    if (waits > 1500) throw new Error("The client made no request in 30 s.");
    await sleep(20);
  }
  await sleep(warmupMs);
  const before = await read();
  await sleep(sampleMs);
  const after = await read();
  const [requests, cpu, serverCpu, seconds] = Object.keys(after).map((name) => after[name] - before[name]);
  return {
    perCpuSecond: requests / cpu,
    perSecond: requests / seconds,
    cpu: cpu / seconds,
    serverCpu: serverCpu / seconds,
  };
}

/** Samples an agent under one group, and ends the run as soon as it has the sample. */
export async function sampleAgent(server, agent, kinds, set, group, target = {}) {
  const runs = [];
  const options = { target, observers: [{ start: (run) => runs.push(run) }] };
  const [figures] = await Promise.all([
    sample(server, agent.pid, kinds).finally(() => runs[0].endStage("sampled", "The sample is taken.")),
    runGroups(server, [agent.address], [set], [{ ...group, stop: { durationMs: 60_000 } }], options),
  ]);
  return figures;
}
