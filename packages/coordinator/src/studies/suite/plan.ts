import type { Plan } from "@weft/shared/plan/plan";
import type { OperationInput } from "@weft/shared/plan/stage";
import { type Testbed, trialPlan } from "../common/plan";
import type { Row } from "./row";

/** The most that S3 gives in one page of a listing. */
export const KEYS_PER_PAGE = 1000;

function optionsOf({ operation, download, batch }: Row): OperationInput["options"] {
  if (operation === "get") return { auth: download };
  if (operation === "delete") return { batch: batch ?? 0 };
  return operation === "list" ? { maxKeys: KEYS_PER_PAGE } : {};
}

export function rowPlan(testbed: Testbed, row: Row): Plan {
  const { operation, count, concurrency, durationMs } = row;
  const objects = operation === "put" ? 0 : (count ?? row.objects!);
  // Each worker lists a folder of its own, so one listing each covers every object once.
  const listers = operation === "list" ? Math.min(concurrency, objects) : undefined;
  const reads = operation === "get" || operation === "stat";
  // Reads of each object once, and deletes, end when the keys run out.
  const operations = count === undefined ? undefined : operation === "put" ? count : listers;
  return trialPlan(
    { ...testbed, upload: { ...testbed.upload, multipart: row.upload !== "single" } },
    {
      sizeBytes: row.sizeBytes,
      objects,
      folders: listers,
      group: {
        name: operation,
        workers: listers ?? concurrency,
        operations: [{ type: operation, options: optionsOf(row) }],
        access: { kind: reads && count !== undefined ? "once" : "uniform" },
        stop: { durationMs, count: operations, writtenBytes: row.maxBytes },
      },
    },
  );
}
