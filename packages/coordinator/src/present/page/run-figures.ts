import { formatCount } from "@weft/shared/base/format";
import type { Latency } from "@weft/shared/tally/figures";
import type { Totals } from "../../results/summary/summary";
import { formatNumber, formatValue } from "./units";

export const NONE = "–";

export const LATENCY_HEADER = ["Mean ms", "p50 ms", "p90 ms", "p99 ms", "p99.9 ms", "Max ms"];

export const latencyCells = ({ mean, p50, p90, p99, p999, max }: Latency): string[] =>
  [mean, p50, p90, p99, p999, max].map((ms) => (max > 0 ? formatNumber(ms) : NONE));

export const TOTALS_HEADER = ["Requests", "Errors", "Throughput", "obj/s", ...LATENCY_HEADER];

export const totalsCells = (totals: Totals): string[] => [
  formatCount(totals.requests),
  formatCount(totals.errors),
  totals.bytes > 0 ? formatValue("bytesPerSec", totals.bytesPerSec) : NONE,
  formatNumber(totals.objectsPerSec),
  ...latencyCells(totals.latencyMs),
];
