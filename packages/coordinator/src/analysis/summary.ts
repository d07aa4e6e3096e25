import type { Check, Filters, Health, NoteOf, Sources } from "@weft/shared/records/notes";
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
  /** Keys that the server refused in batches of deletes that otherwise succeeded. Each is an error, but no request. */
  refusedKeys?: number;
  /** Requests for objects that an earlier run deleted from a named data set. They are neither successes nor `errors`. */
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

type Outcomes = Pick<Totals, "requests" | "errors" | "refusedKeys" | "missing">;

export const failedRequestsOf = ({ errors, refusedKeys = 0 }: Outcomes): number => errors - refusedKeys;

export const successesOf = (totals: Outcomes): number =>
  totals.requests - failedRequestsOf(totals) - (totals.missing ?? 0);

/** From 0 to 1. A batch with refused keys counts as failed by their share. `unmade` arrivals count as failed too. */
export function failedShareOf(totals: Outcomes & Pick<Totals, "objects">, unmade = 0): number {
  const { refusedKeys, objects } = totals;
  const failed = failedRequestsOf(totals) + unmade;
  const partly = refusedKeys ? (successesOf(totals) * refusedKeys) / (objects + refusedKeys) : 0;
  return (failed + partly) / (successesOf(totals) + failed || 1);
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
  /** The same, but until the last worker was done. It is longer if the workers ran out of work at different times. */
  elapsedMs?: number;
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
  /** From the first start to the last end. */
  span?: Window;
  /** Of a host: how much of the measured time weft took it for down, and sent it only probes. */
  downMs?: number;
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
  /** All that it had to look at, stored and deleted. */
  due: number;
  /** The stored ones that it tried to read. */
  objects: number;
  intact: number;
  lost: number;
  corrupt: number;
  /** Of those whose delete the server acknowledged. */
  gone: number;
  notDeleted: number;
  /** Could not be read, for a reason that says nothing about the data. */
  unchecked: number;
  /** Writes and deletes with an unknown outcome, which are not among `due`. */
  uncertain: number;
  firstFailures: Failure[];
}

/** What `--verify` found. Failures count in the warm-up too. A count of 0 is left out, but for the first two. */
export interface Verification {
  /** Downloads. */
  intact: number;
  corrupt: number;
  /** HEADs and listings that were right. */
  heads?: number;
  listings?: number;
  /** Reads that got 404 for a stored object. `--audit` looks for these too. */
  lost?: number;
  wrongListings?: number;
  /** Downloads with another range, version or encoding than was asked for. */
  unverifiable?: number;
  /** Some downloads were of objects whose size weft does not know. */
  sizesUnknown?: true;
  firstFailures: Failure[];
}

export interface ThresholdResult {
  threshold: string;
  status: Check["status"];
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
  /** The verdict, gravest first. The exit status follows from it. */
  checks: Check[];
  /** Why a run is not complete. */
  gaps?: string[];
  /** Present if the figures leave records out. The checks never do. */
  filters?: Filters;
  /** With filters: the same run without them. As a function it stays out of the JSON. */
  unfiltered?: () => Summary;
  warnings: Warning[];
  /** Of a merged file, and of a document in warp's form that weft wrote. */
  sources?: Sources;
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
  /** When the requests went to several. */
  buckets?: PartSummary[];
  /** If the options ask: the requests that moved bytes, each part named by the bit length of their size. */
  bitLengths?: PartSummary[];
  events: Omit<NoteOf<"event">, "type">[];
  incidents?: Incident[];
  /** Measured times in which an agent did not run, as when its machine was suspended. */
  pauses?: (Window & { agent: string })[];
  verification?: Verification;
  audit?: Audit;
  thresholds?: ThresholdResult[];
  /** Of a COSBench file. */
  works?: WorkResult[];
  /** What cleanup could not do. It comes after the report, so only the run file and the exit status have this. */
  cleanupFailure?: string;
  /** Present if the options ask for the table. As a function it costs nothing until called, and stays out of the JSON. */
  segmentBlocks?: () => Iterable<SegmentBlock>;
}

/** A Summary before its verdict. */
export type RunFigures = Omit<Summary, "checks">;

/** What is saved or exported never has the report's filters. */
export const unfiltered = (summary: Summary): Summary => summary.unfiltered?.() ?? summary;
