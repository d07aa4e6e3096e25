import { formatBytes, formatDuration } from "@weft/shared/base/format";
import * as z from "zod";
import { counted } from "../../results/summary/wording";

export const OPERATIONS = ["put", "get", "stat", "list", "delete"] as const;
export const DOWNLOADS = ["signed", "presigned", "anonymous"] as const;

const amount = z.coerce.number<string | number>().min(0);

/** One point of the matrix, which every target runs. It has either a duration or a count. */
export const rowSchema = z.object({
  operation: z.enum(OPERATIONS),
  download: z.enum(DOWNLOADS).optional(),
  sizeBytes: amount,
  /** Over all agents. */
  concurrency: amount,
  durationMs: amount.optional(),
  /** This many objects are each handled once. */
  count: amount.optional(),
  /** How many objects a timed row prepares. */
  objects: amount.optional(),
  /** Keys in each DeleteObjects request. */
  batch: amount.optional(),
  maxBytes: amount.optional(),
  /** Set when every upload is one request, whatever its size. */
  upload: z.literal("single").optional(),
});
export type Row = z.infer<typeof rowSchema>;

const FIELDS = rowSchema.keyof().options;

/** Equal for rows that measure the same thing. */
export const rowKey = (row: Row): string => FIELDS.map((field) => row[field] ?? "").join();

/** `GET`, `GET anonymous`, `DELETE by 100` */
export function operationName({ operation, download, batch }: Row): string {
  const way = download && download !== "signed" ? ` ${download}` : "";
  return `${operation.toUpperCase()}${way}${batch ? ` by ${batch}` : ""}`;
}

/** `1,000 objects`, `5m0s`, `5m0s over 500 objects` */
export function boundName({ count, durationMs, objects, maxBytes }: Row): string {
  if (count !== undefined) return counted(count, "object");
  const over = objects ? ` over ${counted(objects, "object")}` : "";
  return `${formatDuration(durationMs!)}${over}${maxBytes ? ` or ${formatBytes(maxBytes)}` : ""}`;
}

/** `GET, 5 MiB, 10 workers, 5m0s over 500 objects` */
export const rowName = (row: Row): string =>
  [operationName(row), formatBytes(row.sizeBytes), counted(row.concurrency, "worker"), boundName(row)].join(", ");
