import { WeftError } from "@weft/shared/base/errors";
import { randomId } from "@weft/shared/plan/object-keys";
import { type Plan, parsePlan } from "@weft/shared/plan/plan";
import { mean } from "../../results/statistics/sample";
import type { AgentSummary } from "../../results/summary/summary";
import { executePlan } from "../../run/execution";
import type { FleetOptions } from "../../run/options";

export interface Case {
  operation: "get" | "put";
  bytes: number;
}

export interface Settings {
  fleet: FleetOptions;
  concurrent: number;
  durationMs: number;
  signPayload: boolean;
}

/** What one agent did in one case, and what it could do with all its cores. */
export interface Calibration extends Case {
  agent: string;
  objectsPerSec: number;
  /** CPU-seconds per second of the agent's process, excluding the null server. */
  cpu: number;
  /** The cores that its worker threads can fill. */
  cores: number;
  mostObjectsPerSec: number;
}

/** Code runs several times slower until it has been compiled. */
const WARMUP_MS = 500;

function planOf({ operation, bytes }: Case, { fleet, concurrent, durationMs, signPayload }: Settings): Plan {
  const agents = Math.max(1, fleet.addresses.length);
  const runId = randomId();
  const group = {
    workers: concurrent * agents,
    operations: [{ type: operation }],
    warmupMs: WARMUP_MS,
    stop: { durationMs },
  };
  return parsePlan({
    runId,
    seed: 0,
    agents,
    target: {
      nullServer: true,
      endpoints: [{ host: "null-server.invalid", port: 80 }],
      credentials: { kind: "keys", accessKey: "calibration", secretKey: runId },
      signPayload,
    },
    upload: { multipart: false },
    setup: { buckets: [] },
    sets: [
      {
        keys: { kind: "computed", buckets: [`null-${bytes}`], id: runId, count: 2500 },
        sizes: { kind: "fixed", bytes },
      },
    ],
    stages: [{ name: operation, phase: "measured", groups: [group] }],
  });
}

function calibrationOf(
  which: Case,
  { name, objectsPerSec, errorsByClass, health }: AgentSummary,
  threads: number,
): Calibration {
  const [failure] = Object.keys(errorsByClass);
  if (failure || health.length === 0) {
    throw new WeftError("calibration", `Agent ${name} could not be calibrated: ${failure ?? "it sent no CPU sample"}.`);
  }
  // The first sample covers the warm-up.
  const cpu = mean(health.slice(health.length > 1 ? 1 : 0).map((sample) => sample.cpu));
  const cores = Math.min(threads, health[0]!.cores);
  return {
    ...which,
    agent: name,
    objectsPerSec,
    cpu,
    cores,
    mostObjectsPerSec: objectsPerSec * Math.max(1, cores / cpu),
  };
}

/** Runs one case on every agent at once. Undefined if the run was cut short. */
export async function calibrate(which: Case, settings: Settings): Promise<Calibration[] | undefined> {
  const threads = new Map<string, number>();
  const { summary } = await executePlan(planOf(which, settings), {
    fleet: settings.fleet,
    about: { command: "calibrate", commandLine: "", settings: {}, labels: {} },
    observers: [{ note: (note) => void (note.type === "agent" && threads.set(note.agent, note.threads)) }],
    agentsOnly: true,
  });
  return summary.complete
    ? summary.agents.map((agent) => calibrationOf(which, agent, threads.get(agent.name)!))
    : undefined;
}
