import { HeadObjectCommand } from "@aws-sdk/client-s3";
import { UsageError } from "@weft/shared/base/errors";
import { printable } from "@weft/shared/base/format";
import { listPages, listUploads } from "../client/listing";
import type { Storage } from "../client/storage";
import { UNAVAILABLE, unless } from "../client/storage-error";

/** Undefined if the credentials may not list, or the server cannot. */
async function isListed(
  storage: Storage,
  bucket: string,
  key: string,
  versions: boolean,
): Promise<boolean | undefined> {
  // The key sorts before every longer one that starts with it.
  const first = await listPages(storage, { bucket, prefix: key, versions })
    .next()
    .catch(unless(...UNAVAILABLE));
  return first && !first.done ? first.value.entries.some((entry) => entry.key === key) : undefined;
}

async function hasOpenUpload(storage: Storage, bucket: string, key: string): Promise<boolean> {
  for (const endpoint of storage.target.endpoints) {
    try {
      for await (const { entries } of listUploads(storage, bucket, endpoint, key)) {
        if (entries.some((upload) => upload.key === key)) return true;
      }
    } catch (error) {
      unless(...UNAVAILABLE)(error);
    }
  }
  return false;
}

/** Refuses a key that the user named if it is in use, since the run would overwrite and then delete it. */
export async function requireFreeKey(storage: Storage, bucket: string, key: string): Promise<void> {
  const refusal = (state: string): UsageError =>
    new UsageError(
      printable(`The key "${key}" in the bucket "${bucket}" ${state}. Give --obj.name another key, or leave it out.`),
    );
  const listed = (await isListed(storage, bucket, key, true)) ?? (await isListed(storage, bucket, key, false));
  const head = storage.send(new HeadObjectCommand({ Bucket: bucket, Key: key }));
  const exists = await head.then(
    () => true,
    (error) => (error.status === 404 ? false : unless(400, 403, 405)(error)),
  );
  if (listed || exists) throw refusal("exists already, and the run would overwrite and delete it");
  if (listed === undefined && exists === undefined) throw refusal("may exist already, and the keys may not look");
  if (await hasOpenUpload(storage, bucket, key)) throw refusal("has another client's upload open");
}
