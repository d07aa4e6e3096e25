import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { executePlan } from "../../packages/coordinator/src/run/execution";
import { randomId } from "../../packages/shared/src/plan/object-keys";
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
  { host = 1, target = {}, observers = [], prepare = undefined } = {},
) {
  const plan = parsePlan({
    runId: randomId(),
    seed: 1,
    agents: addresses.length,
    target: {
      endpoints: [{ host: `127.0.0.${host}`, port: server.port }],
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
  // Otherwise each run would keep the last as a backup.
  rmSync(file, { force: true });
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

const WARMUP_MS = 1000;
const SAMPLE_MS = 2000;
/** Long enough that a client is still running when its sample ends. */
export const RUN_MS = WARMUP_MS + SAMPLE_MS + 1500;

/** Resolves once the clients of 127.0.0.`host` have made more requests than `before`, an earlier tally. */
export async function untilRequests(server, kinds, before, host = 1) {
  for (let waits = 0; countOf(await server.tally(host), kinds) === countOf(before, kinds); waits++) {
    if (waits > 1500) throw new Error("The client made no request in 30 s.");
    await sleep(20);
  }
}

/** `kinds` are names in the server's tally. */
export const countOf = (tally, kinds) => kinds.reduce((sum, kind) => sum + tally[kind], 0);

/** Samples a running client from outside: the server counts its requests, and the kernel its CPU time. */
export async function sample(server, pid, kinds, { warmupMs = WARMUP_MS, sampleMs = SAMPLE_MS } = {}) {
  const read = async () => ({
    requests: countOf(await server.tally(), kinds),
    cpu: cpuSeconds(pid),
    serverCpu: cpuSeconds(server.pid),
    seconds: performance.now() / 1000,
  });
  await untilRequests(server, kinds, await server.tally());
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

/** Starts one group on an agent, for a minute at most, and gives what ends it. */
export function startGroup(server, agent, set, group, options = {}) {
  const runs = [];
  const groups = [{ ...group, stop: { durationMs: 60_000 } }];
  const observers = [{ start: (run) => runs.push(run) }];
  const finished = runGroups(server, [agent.address], [set], groups, { ...options, observers });
  return () => {
    runs[0].endStage("sampled", "The sample is taken.");
    return finished;
  };
}
