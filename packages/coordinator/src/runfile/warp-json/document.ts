import { UsageError } from "@weft/shared/errors";
import { checkSchema, sourcesSchema } from "@weft/shared/records/notes";
import { printable } from "@weft/shared/text";
import * as z from "zod";
import { damageText } from "../layout";
import type { Source } from "../source";

/** A day's run of a few dozen clients. The document has to be held whole. */
const MAX_DOCUMENT_BYTES = 256 * 2 ** 20;

const amount = z.number().min(0).max(1e20).default(0);
const time = z.string().refine((text) => !Number.isNaN(Date.parse(text)), "not a time");
// Go writes null for an empty collection.
const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const map = <Item extends z.ZodType>(item: Item) =>
  z
    .record(z.string(), item)
    .nullish()
    .transform((items) => items ?? {});

const firstByteSchema = z.looseObject({
  average_millis: amount,
  fastest_millis: amount,
  p25_millis: amount,
  median_millis: amount,
  p75_millis: amount,
  p90_millis: amount,
  p99_millis: amount,
  slowest_millis: amount,
  std_dev_millis: amount,
});
export type FirstByte = z.infer<typeof firstByteSchema>;

/** Only weft gives a size range the durations. */
const requestsShape = {
  requests: amount,
  merged_entries: amount,
  first_byte: firstByteSchema.nullish(),
  dur_avg_millis: amount,
  dur_median_millis: amount,
  dur_90_millis: amount,
  dur_99_millis: amount,
  fastest_millis: amount,
  slowest_millis: amount,
  std_dev_millis: amount,
};

export type Requests = z.infer<z.ZodObject<typeof requestsShape>>;

const windowSchema = z.looseObject({
  start_time: time,
  end_time: time,
  single_sized_requests: z
    .looseObject({
      ...requestsShape,
      obj_size: amount,
    })
    .nullish(),
  multi_sized_requests: z
    .looseObject({
      requests: amount,
      by_size: list(
        z.looseObject({
          ...requestsShape,
          avg_obj_size: amount,
          avg_duration_millis: amount,
          bps_median: amount,
          bps_90: amount,
          bps_99: amount,
          bps_fastest: amount,
          bps_slowest: amount,
        }),
      ),
    })
    .nullish(),
});
export type RequestWindow = z.infer<typeof windowSchema>;

const segmentSchema = z.looseObject({ start: time, bytes_per_sec: amount, obj_per_sec: amount, errors: amount });

const throughputSchema = z.looseObject({
  start_time: time,
  end_time: time,
  measure_duration_millis: z.number().max(1e13).default(0),
  bytes: amount,
  objects: amount,
  ops: amount,
  errors: amount,
  segmented: z.looseObject({ segment_duration_millis: amount, segments: list(segmentSchema) }).nullish(),
});
export type Throughput = z.infer<typeof throughputSchema>;

const aggregateSchema = z
  .looseObject({
    total_requests: amount,
    total_objects: amount,
    total_errors: amount,
    total_bytes: amount,
    concurrency: amount,
    start_time: time,
    end_time: time,
    first_errors: list(z.string()),
    hosts: list(z.string()),
    clients: list(z.string()),
    throughput: throughputSchema,
    throughput_by_host: map(throughputSchema),
    throughput_by_client: map(throughputSchema),
    requests_by_client: map(list(windowSchema)),
  })
  .refine((aggregate) => aggregate.total_errors <= aggregate.total_requests, "more errors than requests");
export type Aggregate = z.infer<typeof aggregateSchema>;

export const documentSchema = z.looseObject({
  v: z.number(),
  commandline: z.string().default(""),
  final: z.boolean().default(false),
  warp_version: z.string().default(""),
  /** The warnings of a run or a merge of weft's, for which warp has no field. */
  weft_warnings: list(z.object({ code: z.string(), message: z.string() })),
  /** The verdict of the run, or of the merged ones, and the tools that made them. */
  weft_checks: z.array(checkSchema).optional(),
  weft_tools: sourcesSchema.shape.tools.optional(),
  total: aggregateSchema,
  by_op_type: map(aggregateSchema),
  by_host: map(aggregateSchema),
  by_client: map(aggregateSchema),
});
/** warp's aggregated run file, as far as weft reads it. */
export type AggregatedRun = z.infer<typeof documentSchema>;

export async function readDocument(source: Source): Promise<AggregatedRun> {
  const value = await readJson(source);
  if ("schema" in value) {
    throw new UsageError(`${source.name} is a report of weft's. Give the .csv.zst run file that it was made from.`);
  }
  if ("v" in value && typeof value.v === "number" && value.v > 2) {
    throw new UsageError(`${source.name} is version ${value.v} of warp's JSON, and weft reads up to version 2.`);
  }
  const { data, error } = documentSchema.safeParse(value);
  if (data) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new UsageError(`${source.name} is not a run file of warp's: ${printable(path.join("."))}: ${message}.`);
}

async function readJson(source: Source): Promise<object> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of source.chunks) {
    bytes += chunk.length;
    if (bytes > MAX_DOCUMENT_BYTES) throw new UsageError(`${source.name} holds more JSON than the limit of 256 MiB.`);
    chunks.push(Buffer.from(chunk));
  }
  if (source.damage.length > 0) throw new UsageError(`${source.name} is damaged in ${damageText(source.damage)}.`);
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw new UsageError(
      `${source.name} is ${source.cut ? "cut" : "not valid JSON"}, and a part of warp's JSON gives no figures.`,
    );
  }
}

/** Such as `weft 1.0.0`, or nothing for a document that warp wrote. */
export const writerOf = ({ warp_version }: AggregatedRun): string | undefined =>
  warp_version.startsWith("weft") ? warp_version : undefined;
