import { formatCount } from "@weft/shared/base/format";
import type { NamePattern } from "@weft/shared/plan/object-set";
import type { Plan } from "@weft/shared/plan/plan";
import type { Group } from "@weft/shared/plan/stage";
import { Phase, type RecordBatch } from "@weft/shared/records/batch";
import type { NoteOf } from "@weft/shared/records/notes";
import type { Warning } from "@weft/shared/tally/figures";
import type { WorkResult } from "./summary";
import { counted } from "./wording";

/** The run's setting that gives each group of the plan, in order, its work's type and afr: `init:0,normal:200000`. */
export const AFR_SETTING = "afr";

class Counts {
  operations = 0;
  successes = 0;
  keptBuckets = 0;
  bytes = 0;
  startNs = Number.POSITIVE_INFINITY;
  endNs = Number.NEGATIVE_INFINITY;
  firstError?: string;
}

type Planned = Pick<WorkResult, "stage" | "work" | "type" | "workers" | "planned" | "afr">;

function plannedOperations({ stop, operations }: Partial<Group>, { sets }: Partial<Plan>): number | undefined {
  const keys = sets?.[operations?.[0]?.set ?? 0]?.keys;
  if (keys?.kind !== "literal" || !keys.onePass) return stop?.durationMs || stop?.bytes ? undefined : stop?.count;
  const namesIn = ({ selector }: NamePattern): number =>
    selector?.kind === "sequence" ? selector.max - selector.min + 1 : 1;
  return namesIn(keys.bucket) * namesIn(keys.object);
}

/** Counts the operations of each work of a COSBench file, to check them against its `afr`. Filters do not apply. */
export class CosbenchTally {
  private readonly counts: Counts[][];

  /** By stage and group. */
  private constructor(private readonly works: Planned[][]) {
    this.counts = works.map((inStage) => inStage.map(() => new Counts()));
  }

  static of({ settings, plan }: NoteOf<"run">): CosbenchTally | undefined {
    const entries = settings[AFR_SETTING]?.split(",");
    if (!entries || !plan?.stages) return undefined;
    let next = 0;
    const works = plan.stages.map(({ name: stage, groups = [] }) =>
      groups.map((group): Planned => {
        const { name: work, workers } = group;
        const [type = "", afr] = entries[next++]?.split(":") ?? [];
        return { stage, work, type, workers, planned: plannedOperations(group, plan), afr: Number(afr) || 0 };
      }),
    );
    return new CosbenchTally(works);
  }

  batch(batch: RecordBatch): void {
    for (let row = 0; row < batch.count; row++) {
      const counts = this.counts[batch.stage[row]!]?.[batch.group[row]!];
      if (!counts || batch.phase[row] === Phase.warmup) continue;
      if (batch.attempt[row]! <= 1) counts.operations++;
      const errorClass = batch.strings[batch.errorClass[row]!];
      if (errorClass === "") {
        counts.successes++;
        counts.bytes += batch.bytes[row]!;
      } else if (errorClass === "bucket not empty") counts.keptBuckets++;
      else counts.firstError ??= errorClass;
      counts.startNs = Math.min(counts.startNs, batch.startNs[row]!);
      counts.endNs = Math.max(counts.endNs, batch.startNs[row]! + batch.durationNs[row]!);
    }
  }

  results(runIsComplete: boolean): WorkResult[] {
    return this.works.flatMap((inStage, stage) =>
      inStage.map((work, group): WorkResult => {
        const { operations, successes, keptBuckets, bytes, startNs, endNs, firstError } = this.counts[stage]![group]!;
        const failed = operations - successes - keptBuckets;
        const isWhole = work.planned === undefined ? runIsComplete : operations >= work.planned;
        const verdict = failed * 1e6 > work.afr * operations ? "failed" : isWhole ? "passed" : "incomplete";
        const status = operations === 0 ? "not run" : verdict;
        const elapsedMs = Math.max(0, endNs - startNs) / 1e6;
        return { ...work, operations, failed, keptBuckets, bytes, elapsedMs, status, firstError };
      }),
    );
  }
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
    if ((status === "not run" || status === "incomplete") && type === "cleanup") {
      const message = `The stage "${stage}" did not ${status === "not run" ? "run" : "finish"}, so the workload's objects are left. Run a file with only that stage to delete them.`;
      warnings.push({ code: "not-cleaned", message });
    }
  }
  return warnings;
}
