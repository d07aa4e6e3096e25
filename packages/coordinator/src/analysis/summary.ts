import type { Health, NoteOf } from "@weft/shared/records/notes";
import type { Histogram } from "./histogram";
import type { Segment } from "./segments";
import type { WorkResult } from "./works";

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
  /** Requests for objects that a named data set no longer has. They are neither successes nor `errors`. */
  missing?: number;
  /** Of successes only, as are the rates and the latency. */
  objects: number;
  bytes: number;
  objectsPerSec: number;
  bytesPerSec: number;
  latencyMs: Latency;
  errorsByClass: Record<string, number>;
  ttfbMs?: Latency;
}

export const successesOf = ({
  requests,
  errors,
  missing = 0,
}: Pick<Totals, "requests" | "errors" | "missing">): number => requests - errors - missing;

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

export interface Window {
  startMs: number;
  endMs: number;
}

/** One failed request. */
export interface Failure {
  atMs: number;
  op: string;
  class: string;
  message: string;
  requestId: string;
  bucket: string;
  key: string;
  host: string;
  agent: string;
}

/** The successes that moved at least `minBytes` and fewer than `maxBytes`. */
export interface SizeBand {
  minBytes: number;
  maxBytes: number;
  requests: number;
  bytes: number;
  latencyMs: Latency;
  ttfbMs?: Latency;
  /** The speed of single requests. `p90` is the speed that 90% of them reached. */
  requestBytesPerSec: { mean: number; fastest: number; p50: number; p90: number; p99: number; slowest: number };
}

/** The distinct objects that were read. */
export interface WorkingSet {
  objects: number;
  /** Absent when the reads do not show the objects' sizes. */
  bytes?: number;
  readsPerObject: number;
  /** Taken from a sample of the keys, because there were too many to keep. */
  estimated: boolean;
  firstAccessMs: Latency;
  repeatAccessMs?: Latency;
}

export interface OperationSummary extends Totals {
  concurrency: number;
  /** The time that rates are taken over, from the run's origin. */
  window: Window;
  /** The window's length, less any pauses between its stages. */
  measuredMs?: number;
  /** From the first start to the last end. */
  span?: Window;
  httpRequests?: number;
  /** Attempts after the first, and how many of those succeeded. */
  retries?: number;
  recovered?: number;
  /** Requests sent again because the server had closed their idle connection. */
  resends?: number;
  /** The earliest few of each class. */
  firstErrors?: Failure[];
  /** Present when sizes differ. */
  sizeBands?: SizeBand[];
  workingSet?: WorkingSet;
  /** Behind `latencyMs` and `ttfbMs`, for other percentiles and for pooling runs. They stay out of the JSON. */
  latencies?: Histogram;
  firstBytes?: Histogram;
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
  /** Of an agent: the threads that made requests. */
  concurrency?: number;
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

/** The figures of one stage or group, over its own window. */
export interface Section {
  index: number;
  name: string;
  operations: Record<string, OperationSummary>;
  total: OperationSummary;
}

export interface StageSummary extends Section {
  /** When the stage has several. */
  groups?: Section[];
}

/** A time in which the service was clearly worse than in the rest of its stage. */
export interface Incident extends Window {
  /** A stall holds a time in which no request succeeded. */
  kind: "stall" | "degraded";
  /** The longest such time. */
  stalledMs: number;
  objectsPerSec: number;
  bytesPerSec: number;
  /** The stage's usual rates. */
  usualObjectsPerSec: number;
  usualBytesPerSec: number;
  errors: number;
  errorsByClass: Record<string, number>;
  errorsByHost: Record<string, number>;
  /** From the start until throughput was back near the usual without errors; null if it never was. */
  recoveryMs: number | null;
}

/** Objects, each by its last attempt. */
export interface Audit {
  /** It passes only if it ran to its end and read every object. */
  verdict: "passed" | "failed" | "inconclusive";
  objects: number;
  intact: number;
  lost: number;
  corrupt: number;
  /** Could not be read, for a reason that says nothing about the data. */
  unchecked: number;
  /** Writes and deletes with an unknown outcome, which are not among `objects`. */
  uncertain: number;
  firstFailures: Failure[];
}

export interface ThresholdResult {
  threshold: string;
  passed: boolean;
  /** In milliseconds, per second, percent or a count. Null for no data, or for an infinite latency. */
  actual: number | null;
  /** The same for people. */
  actualText: string;
}

/** One operation's rows of `--analyze.out`. `host` is empty for several together. */
export interface SegmentBlock {
  op: string;
  host: string;
  objectsPerRequest: number;
  startMs: number;
  segmentMs: number;
  segments: Segment[];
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
  /** Each measured stage alone, when there are several stages or groups. */
  stages?: StageSummary[];
  agents: AgentSummary[];
  hosts: PartSummary[];
  /** If the options ask: the requests that moved bytes, each part named by the bit length of their size. */
  bitLengths?: PartSummary[];
  events: Omit<NoteOf<"event">, "type">[];
  incidents?: Incident[];
  /** Present when reads were verified. `intact` counts the reported reads, and `corrupt` any, also in the warm-up. */
  verification?: { intact: number; corrupt: number; firstFailures: Failure[] };
  audit?: Audit;
  thresholds?: ThresholdResult[];
  /** Of a COSBench file. */
  works?: WorkResult[];
  /** Present if the options ask for the table. As a function it costs nothing until called, and stays out of the JSON. */
  segmentBlocks?: () => SegmentBlock[];
}
