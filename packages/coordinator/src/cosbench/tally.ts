import { Phase, type RecordBatch } from "@weft/shared/records/batch";
import type { RunObserver } from "../run/observer";
import type { CompiledWorkload } from "./compile";

export interface WorkResult {
  stage: string;
  work: string;
  type: string;
  workers: number;
  /** An operation counts once however often it was tried, and as failed if its last attempt failed. */
  operations: number;
  failed: number;
  /** Buckets that were not deleted because they hold objects, which is no failure. */
  keptBuckets: number;
  bytes: number;
  /** From the first start to the last end, ramps left out. */
  elapsedMs: number;
  afr: number;
  status: "passed" | "failed" | "not run";
  firstError?: string;
}

class Counts {
  operations = 0;
  successes = 0;
  keptBuckets = 0;
  bytes = 0;
  startNs = Number.POSITIVE_INFINITY;
  endNs = Number.NEGATIVE_INFINITY;
  firstError?: string;
}

/** Counts each work's operations, to hold them against its `afr`. */
export class WorkTally implements RunObserver {
  private readonly counts: Counts[][];

  constructor(private readonly compiled: CompiledWorkload) {
    this.counts = compiled.works.map((works) => works.map(() => new Counts()));
  }

  batch(batch: RecordBatch): void {
    for (let row = 0; row < batch.count; row++) {
      const counts = this.counts[batch.stage[row]!]?.[batch.group[row]!];
      if (!counts || batch.phase[row] === Phase.warmup) continue;
      if (batch.attempt[row]! <= 1) counts.operations++;
      const errorClass = batch.strings[batch.errorClass[row]!];
      if (errorClass === "") counts.successes++;
      else if (errorClass === "bucket not empty") counts.keptBuckets++;
      else counts.firstError ??= errorClass;
      counts.bytes += batch.bytes[row]!;
      counts.startNs = Math.min(counts.startNs, batch.startNs[row]!);
      counts.endNs = Math.max(counts.endNs, batch.startNs[row]! + batch.durationNs[row]!);
    }
  }

  results(): WorkResult[] {
    return this.compiled.plan.stages.flatMap((stage, stageIndex) =>
      stage.groups.map(({ workers }, group): WorkResult => {
        const { name, type, afr } = this.compiled.works[stageIndex]![group]!;
        const { operations, successes, keptBuckets, bytes, startNs, endNs, firstError } =
          this.counts[stageIndex]![group]!;
        const failed = operations - successes - keptBuckets;
        const verdict = failed * 1e6 > afr * operations ? "failed" : "passed";
        const status = operations === 0 ? "not run" : verdict;
        const elapsedMs = Math.max(0, endNs - startNs) / 1e6;
        return {
          stage: stage.name,
          work: name,
          type,
          workers,
          operations,
          failed,
          keptBuckets,
          bytes,
          elapsedMs,
          afr,
          status,
          firstError,
        };
      }),
    );
  }
}
