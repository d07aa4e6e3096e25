import { LIMITS } from "@weft/shared/plan/limits";
import type { UploadOptions } from "@weft/shared/plan/plan";
import { type Content, sliceOf } from "../../payload/content";
import type { Located, Part, S3Api } from "../../s3/calls/api";
import type { Attempt } from "../../s3/http1/attempt";
import type { WriteLog } from "../keys/write-log";

const PART_STEP_BYTES = 16 * 2 ** 20;

/** The part size for an object: the one asked for, unless that needs more parts than S3 allows. */
export function partBytesFor(size: number, { partBytes = PART_STEP_BYTES }: UploadOptions): number {
  const leastBytes = size / LIMITS.parts;
  return partBytes >= leastBytes ? partBytes : Math.ceil(leastBytes / PART_STEP_BYTES) * PART_STEP_BYTES;
}

interface Writer {
  s3: S3Api;
  plan: { upload: UploadOptions };
  log: Pick<WriteLog, "starting" | "completed">;
}

/** Writes an object, in parts if it is large, and resolves with its version id. */
export function writeObject(
  writer: Writer,
  attempt: Attempt,
  object: Located,
  content: Content,
  partLanes: number,
): Promise<string | undefined> {
  const options = writer.plan.upload;
  const partBytes = partBytesFor(content.size, options);
  if (!options.multipart || content.size <= partBytes) return writer.s3.put(attempt, object, content);
  // warp sends one part at a time under --md5, and the server should see the same load.
  return writeInParts(writer, attempt, object, content, partBytes, options.md5 ? 1 : partLanes);
}

/** A failed upload stays open until cleanup: aborting it here would add to the failure's time. */
async function writeInParts(
  { s3, log }: Writer,
  attempt: Attempt,
  object: Located,
  content: Content,
  partBytes: number,
  lanes: number,
): Promise<string | undefined> {
  const upload = await log.starting(s3.createUpload(attempt, object));
  const count = Math.ceil(content.size / partBytes);
  const parts: Part[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const sendParts = async (): Promise<void> => {
    while (next < count && failures.length === 0) {
      const index = next++;
      const slice = sliceOf(content, index * partBytes, Math.min(partBytes, content.size - index * partBytes));
      parts[index] = await s3.uploadPart(attempt, upload, index + 1, slice);
    }
  };
  // Wait for every part, even after a failure, because the worker loop reuses the Attempt object.
  await Promise.all(
    Array.from({ length: Math.min(lanes, count) }, () => sendParts().catch((failure) => failures.push(failure))),
  );
  if (failures.length > 0) throw failures[0];
  const { lastByteMs } = attempt;
  const versionId = await s3.completeUpload(attempt, upload, parts);
  log.completed(upload);
  attempt.lastByteMs = lastByteMs;
  return versionId;
}
