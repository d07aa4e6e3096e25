import type { AccessKeys } from "@weft/shared/plan/target";
import type { NoteOf } from "@weft/shared/records/notes";
import type { AnalysisOptions } from "@weft/shared/tally/options";
import type { RunObserver } from "./observer";

/** Which agents run the plan. `fleetOf` in fleet-flags.ts builds this from `fleetFlags`. */
export interface FleetOptions {
  /** `host:port` each. None means one embedded agent. */
  addresses: string[];
  token?: string;
  /** Allows sending S3 keys in clear, to agents that have no token and are not on loopback. */
  noAuth?: boolean;
  /** Worker threads of the embedded agent. */
  workers?: number;
  leaseMs?: number;
  /** How long to wait for agents that are still starting. */
  waitMs?: number;
}

export interface RunOptions {
  fleet: FleetOptions;
  /** The run file's path. Without one the records are counted and not kept. */
  file?: string;
  /** Writes no run file, but still uses its name for the files that go beside it. */
  skipsRows?: boolean;
  about: Pick<NoteOf<"run">, "command" | "commandLine" | "settings" | "labels" | "thresholds" | "commands">;
  analysis?: AnalysisOptions;
  observers?: RunObserver[];
  /** The epoch time at which the first measured stage starts; otherwise as soon as all agents are ready. */
  startAtMs?: number;
  /** Gives fresh keys, and when they expire, for credentials that the coordinator renews during the run. */
  renewKeys?: () => Promise<AccessKeys & { expiresAtMs?: number }>;
  /** Skips the preflight, set-up and cleanup, for a target that only the agents can reach. */
  agentsOnly?: boolean;
}
