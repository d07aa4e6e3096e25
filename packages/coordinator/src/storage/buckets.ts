import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand } from "@aws-sdk/client-s3";
import { WeftError } from "@weft/shared/errors";
import { inParallel } from "./parallel";
import { type Place, type Presence, probe, probeAll, unevenBucket } from "./preflight";
import type { Storage } from "./storage";
import { StorageError, unless } from "./storage-error";

const PARALLEL_BUCKETS = 16;
/** A new bucket, perhaps another run's, may take a moment to reach every node. */
const SETTLING_MS = [200, 600, 1500];

export interface Creation {
  create: boolean;
  objectLock?: boolean;
}

async function createBucket(storage: Storage, bucket: string, { create, objectLock }: Creation): Promise<void> {
  if (!create) throw new WeftError("no-bucket", `The bucket "${bucket}" does not exist; check --bucket and --host.`);
  // The SDK adds the region as the bucket's location.
  const command = new CreateBucketCommand({
    Bucket: bucket,
    ObjectLockEnabledForBucket: objectLock || undefined,
  });
  // A 409 means that another run was quicker.
  await storage.send(command).catch(unless(409));
}

/** Makes sure that a bucket exists, as one endpoint sees it. */
export async function ensureBucket(storage: Storage, place: Place, creation: Creation): Promise<Presence> {
  const presence = await probe(storage, place);
  if (presence === "missing") await createBucket(storage, place.bucket, creation);
  return presence;
}

async function ensureEverywhere(storage: Storage, place: Place, creation: Creation): Promise<Presence> {
  let presences = await probeAll(storage, place);
  const wasMissing = presences.every((presence) => presence === "missing");
  if (wasMissing) {
    await createBucket(storage, place.bucket, creation);
    presences = await probeAll(storage, place);
  }
  for (const pauseMs of SETTLING_MS) {
    if (!presences.includes("missing")) break;
    await sleep(pauseMs);
    presences = await probeAll(storage, place);
  }
  if (presences.includes("missing")) throw unevenBucket(storage, place.bucket, presences);
  return presences.find((presence) => presence instanceof StorageError) ?? (wasMissing ? "missing" : presences[0]!);
}

/** Checks every endpoint with the first bucket, and the other buckets once each. Returns each bucket's former state. */
export async function ensureBuckets(
  storage: Storage,
  [first, ...others]: Place[],
  creation: Creation,
): Promise<Presence[]> {
  if (!first) return probeAll(storage, undefined).then(() => []);
  const presence = await ensureEverywhere(storage, first, creation);
  return [presence, ...(await inParallel(others, PARALLEL_BUCKETS, (place) => ensureBucket(storage, place, creation)))];
}
