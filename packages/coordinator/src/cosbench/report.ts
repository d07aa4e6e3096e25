import { formatBytes, formatCount, formatDuration } from "@weft/shared/units/format";
import type { Warning } from "../analysis/summary";
import { counted, formatShare } from "../report/figures";
import { textTable } from "../report/tables";
import type { WorkResult } from "./tally";

/** Every work of every stage, the unmeasured ones too. */
export function worksTable(works: WorkResult[]): string {
  const header = ["Stage", "Work", "Workers", "Operations", "Failed", "Tolerated", "Bytes", "Time", "Status"];
  const rows = works.map(({ stage, work, workers, operations, failed, afr, bytes, elapsedMs, status }) => [
    stage,
    work,
    ...[workers, operations, failed].map(formatCount),
    formatShare(afr, 1e6),
    formatBytes(bytes),
    formatDuration(elapsedMs),
    status,
  ]);
  return textTable(header, rows);
}

export function worksWarnings(works: WorkResult[]): Warning[] {
  const warnings: Warning[] = [];
  for (const { stage, work, type, operations, failed, keptBuckets, afr, firstError, status } of works) {
    if (status === "failed") {
      const share = `${formatCount(failed)} of ${counted(operations, "operation")} failed, first with ${firstError}`;
      warnings.push({
        code: "afr-exceeded",
        message: `The stage "${stage}" failed: in "${work}", ${share}, and afr is ${afr}.`,
      });
    }
    if (keptBuckets > 0) {
      const message = `The stage "${stage}" kept ${counted(keptBuckets, "bucket")} in which there are still objects.`;
      warnings.push({ code: "bucket-kept", message });
    }
    if (status === "not run" && type === "cleanup") {
      const message = `The stage "${stage}" did not run, so the workload's objects are left. Run a file with only that stage to delete them.`;
      warnings.push({ code: "not-cleaned", message });
    }
  }
  return warnings;
}
