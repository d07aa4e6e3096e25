import { formatCount } from "@weft/shared/units/format";
import type { Histogram } from "../analysis/histogram";
import type { OperationSummary, Summary, Warning } from "../analysis/summary";
import { whyIncomplete } from "../study/incomplete";
import type { Slot } from "./slot";

export interface Figures {
  objectsPerSec: number;
  bytesPerSec: number;
  elapsedMs: number;
  errors: number;
  latencies?: Histogram;
  firstBytes?: Histogram;
}

/** What became of one attempt at a slot. Only a valid one has figures; any other has a cause. */
export type Outcome = { slot: Slot; file?: string; startedMs: number } & (
  | { state: "valid"; figures: Figures; warnings: Warning[] }
  /** A failed run stands. A resumed suite makes another attempt at an unfinished one. */
  | { state: "failed" | "unfinished"; cause: string }
);
export type ValidOutcome = Extract<Outcome, { state: "valid" }>;

function causeOfFailure({ row, maxErrors }: Slot, total: OperationSummary): string | undefined {
  const { requests, errors, errorsByClass, objects } = total;
  // An elapsed time compares with another only if the whole job was done.
  const tolerated = row.count === undefined ? maxErrors * requests : 0;
  if (errors > tolerated || (errors > 0 && errors === requests)) {
    const [commonest] = Object.entries(errorsByClass).sort((a, b) => b[1] - a[1])[0] ?? [];
    return `${formatCount(errors)} of ${formatCount(requests)} requests failed (${commonest}).`;
  }
  if (row.count !== undefined && objects !== row.count) {
    return `It handled ${formatCount(objects)} objects, not ${formatCount(row.count)}.`;
  }
  return total.objectsPerSec > 0 ? undefined : "No request succeeded.";
}

export function outcomeOf(slot: Slot, file: string, summary: Summary): Outcome {
  const { total } = summary;
  // A job of a given size takes as long as it takes.
  const warnings = summary.warnings.filter(({ code }) => code !== "short-run" || slot.row.count === undefined);
  const attempt = { slot, file, startedMs: summary.originMs };
  if (!summary.complete) {
    const cause = `The run is incomplete. ${whyIncomplete(summary)}`;
    return { ...attempt, state: "unfinished", cause };
  }
  const cause = causeOfFailure(slot, total);
  if (cause) return { ...attempt, state: "failed", cause };
  const { objectsPerSec, bytesPerSec, errors, latencies, firstBytes, window } = total;
  const figures = {
    objectsPerSec,
    bytesPerSec,
    elapsedMs: window.endMs - window.startMs,
    errors,
    latencies,
    firstBytes,
  };
  return { ...attempt, state: "valid", figures, warnings };
}
