import { openAsBlob } from "node:fs";
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  PutObjectCommand,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { LIMITS } from "@weft/shared/plan/limits";
import { inParallel } from "./parallel";
import type { Storage } from "./storage";

const MIN_PART_BYTES = 16 * 2 ** 20;
const PARALLEL_PARTS = 4;
/** Allows a part to crawl at about 30 KiB/s. */
const PART_TIMEOUT_MS = 600_000;

/** Uploads a file of any size, a few parts in memory at a time. */
export async function putFile(storage: Storage, object: { Bucket: string; Key: string }, path: string): Promise<void> {
  const file = await openAsBlob(path);
  const partBytes = Math.max(MIN_PART_BYTES, Math.ceil(file.size / LIMITS.parts));
  const readPart = async (number: number): Promise<Buffer> =>
    Buffer.from(await file.slice((number - 1) * partBytes, number * partBytes).arrayBuffer());
  const options = { timeoutMs: PART_TIMEOUT_MS };
  if (file.size <= partBytes) {
    await storage.send(new PutObjectCommand({ ...object, Body: await readPart(1) }), options);
    return;
  }
  const upload = { ...object, UploadId: (await storage.send(new CreateMultipartUploadCommand(object))).UploadId };
  try {
    const numbers = Array.from({ length: Math.ceil(file.size / partBytes) }, (_, index) => index + 1);
    const Parts = await inParallel(numbers, PARALLEL_PARTS, async (PartNumber) => {
      const part = new UploadPartCommand({ ...upload, PartNumber, Body: await readPart(PartNumber) });
      return { PartNumber, ETag: (await storage.send(part, options)).ETag };
    });
    await storage.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }), options);
  } catch (error) {
    await storage.send(new AbortMultipartUploadCommand(upload)).catch(() => {});
    throw error;
  }
}
