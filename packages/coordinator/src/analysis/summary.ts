import type { Health, NoteOf } from "@weft/shared/records/notes";

/** Nearest-rank percentiles over pooled requests. All 0 when there are none. */
export interface Latency {
  mean: number;
  min: number;
  p25: number;
  p50: number;
  p75: number;
  p90: number;
  p99: number;
  p999: number;
  max: number;
  stdDev: number;
}

export interface Totals {
  /** Every attempt. */
  requests: number;
  errors: number;
  /** Of successes only, as are the rates and the latency. */
  objects: number;
  bytes: number;
  objectsPerSec: number;
  bytesPerSec: number;
  latencyMs: Latency;
  errorsByClass: Record<string, number>;
}

/** Equal segments from `startMs` on. They lengthen with the run, so that there are at most about 2,000. */
export interface Timeline {
  startMs: number;
  segmentMs: number;
  bytesPerSec: number[];
  objectsPerSec: number[];
  errors: number[];
  /** Of the requests that ended in the segment; null where none succeeded. */
  p50Ms: (number | null)[];
  p90Ms: (number | null)[];
  p99Ms: (number | null)[];
}

export interface OperationSummary extends Totals {
  concurrency: number;
  /** The time that rates are taken over, from the run's origin. */
  window: { startMs: number; endMs: number };
  ttfbMs?: Latency;
  errorLatencyMs?: Latency;
  /** Under an arrival rate: latency without the wait to start, and arrivals that never started. */
  serviceMs?: Latency;
  unmade?: number;
  /** The latency at rising quantiles, for charts. */
  distribution: { quantile: number; ms: number }[];
  timeline: Timeline;
}

/** A host's or an agent's part of the measured operations. */
export interface PartSummary extends Totals {
  name: string;
  operations: Record<string, Totals>;
}

export interface AgentSummary extends PartSummary {
  clock?: { offsetMs: number; uncertaintyMs: number };
  /** Thinned to a few hundred samples. */
  health: (Health & { atMs: number })[];
}

export interface Warning {
  code: string;
  message: string;
}

/** A run's figures: what `--format json` prints and every other report derives from. */
export interface Summary {
  schema: 1;
  file: string;
  complete: boolean;
  warnings: Warning[];
  /** Absent for warp's files. */
  run?: Omit<NoteOf<"run">, "type">;
  /** The epoch time that every other time counts from. */
  originMs: number;
  /** Measured stages only. */
  operations: Record<string, OperationSummary>;
  prepare?: OperationSummary;
  total: OperationSummary;
  /** Each measured stage alone, when there are several. */
  stages?: { index: number; name: string; operations: Record<string, OperationSummary>; total: OperationSummary }[];
  agents: AgentSummary[];
  hosts: PartSummary[];
  events: Omit<NoteOf<"event">, "type">[];
}
