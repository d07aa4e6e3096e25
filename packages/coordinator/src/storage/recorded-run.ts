import { UsageError } from "@weft/shared/errors";
import { bucketName, setId } from "@weft/shared/plan/object-set";
import { targetSchema } from "@weft/shared/plan/target";
import type { Note } from "@weft/shared/records/notes";
import * as z from "zod";
import { readRunFile } from "../runfile/reader";

/** The little that cleanup takes from a file's plan, so that it works on files of other versions too. */
const recordedRunSchema = z.object({
  runId: setId,
  target: z.object(targetSchema.pick({ endpoints: true, tls: true, lookup: true, signature: true }).shape),
  setup: z.object({ buckets: z.array(bucketName) }),
  cleanup: z.object({ prefix: z.string().max(1024), keys: z.array(z.string().max(1024)) }),
});
export type RecordedRun = z.infer<typeof recordedRunSchema>;

/** Reads no further than the first note, which describes the run. */
export async function readRecordedRun(path: string): Promise<RecordedRun> {
  const enough = new Error("The first note has been read.");
  let plan: unknown;
  const note = (first: Note): never => {
    plan = first.type === "run" ? first.plan : undefined;
    throw enough;
  };
  await readRunFile(path, { note, batch: () => {} }).catch((error) => {
    if (error !== enough) throw error;
  });
  const result = recordedRunSchema.safeParse(plan);
  if (result.success) return result.data;
  throw new UsageError(
    `${path} does not say what its run wrote. Give the file of one weft run, not warp's or a merged one.`,
  );
}
