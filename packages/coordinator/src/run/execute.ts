import type { Plan } from "@weft/shared/plan/plan";
import type { AccessKeys } from "@weft/shared/plan/target";
import type { NoteOf } from "@weft/shared/records/notes";
import type { RunObserver, RunResult } from "./observer";

/** Which agents run the plan. `run/fleet-flags.ts` makes this from `fleetFlags` with `fleetOf(flags)`. */
export interface Fleet {
  /** `host:port` each. None means one embedded agent. */
  addresses: string[];
  token?: string;
  /** Worker threads of the embedded agent. */
  workers?: number;
  leaseMs?: number;
}

export interface RunOptions {
  fleet: Fleet;
  /** The run file's path. */
  file: string;
  about: Pick<NoteOf<"run">, "command" | "commandLine" | "settings" | "labels">;
  observers?: RunObserver[];
  /** The epoch time at which the first measured stage starts; otherwise as soon as all agents are ready. */
  startAtMs?: number;
  /** Gives fresh keys, and when they expire, for credentials that the coordinator renews during the run. */
  renewKeys?: () => Promise<AccessKeys & { expiresAtMs?: number }>;
  /** Skips the preflight, set-up and cleanup, for a target that only the agents can reach. */
  agentsOnly?: boolean;
  /** No progress on stderr. */
  quiet?: boolean;
}

/** PLACEHOLDER. Connects, sets up, runs every stage, saves and cleans up. Throws a WeftError if it could not run. */
export async function executePlan(_plan: Plan, _options: RunOptions): Promise<RunResult> {
  throw new Error("not built");
}
