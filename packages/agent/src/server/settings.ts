import type { Clock } from "@weft/shared/clock";
import type { Health } from "@weft/shared/records/notes";
import type { Logger } from "pino";
import type { Policy } from "./admission";
import type { SpoolLimits } from "./spool";

/** Follows an agent's runs, for its metrics. */
export interface Meter {
  batch(encoded: Uint8Array): void;
  health(sample: Health): void;
  running(running: boolean): void;
}

/** An agent's options with their defaults filled in. */
export interface Settings extends Policy {
  /** Random for each start, so that one agent is known under any name and a restarted one is told apart. */
  identity: string;
  /** What leases are timed by. */
  clock: Clock;
  cores: number;
  workers: number;
  localAddress?: string;
  spool: SpoolLimits;
  log: Logger;
  meter?: Meter;
  afterRun?(): void;
}
