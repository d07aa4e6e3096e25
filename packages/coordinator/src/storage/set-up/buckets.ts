import { setTimeout as sleep } from "node:timers/promises";
import { CreateBucketCommand } from "@aws-sdk/client-s3";
import { WeftError } from "@weft/shared/base/errors";
import { inParallel } from "../client/parallel";
import { type BucketState, type Place, probe, probeAll, unevenBucket } from "../client/preflight";
import type { Storage } from "../client/storage";
import { StorageError, unless } from "../client/storage-error";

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
export async function ensureBucket(storage: Storage, place: Place, creation: Creation): Promise<BucketState> {
  const state = await probe(storage, place);
  if (state === "missing") await createBucket(storage, place.bucket, creation);
  return state;
}

async function ensureEverywhere(storage: Storage, place: Place, creation: Creation): Promise<BucketState> {
  let states = await probeAll(storage, place);
  const wasMissing = states.every((state) => state === "missing");
  if (wasMissing) {
    await createBucket(storage, place.bucket, creation);
    states = await probeAll(storage, place);
  }
  for (const pauseMs of SETTLING_MS) {
    if (!states.includes("missing")) break;
    await sleep(pauseMs);
    states = await probeAll(storage, place);
  }
  if (states.includes("missing")) throw unevenBucket(storage, place.bucket, states);
  return states.find((state) => state instanceof StorageError) ?? (wasMissing ? "missing" : states[0]!);
}

/** Checks every endpoint with the first bucket, and the other buckets once each. Returns each bucket's former state. */
export async function ensureBuckets(
  storage: Storage,
  [first, ...others]: Place[],
  creation: Creation,
): Promise<BucketState[]> {
  if (!first) return probeAll(storage, undefined).then(() => []);
  const state = await ensureEverywhere(storage, first, creation);
  return [state, ...(await inParallel(others, PARALLEL_BUCKETS, (place) => ensureBucket(storage, place, creation)))];
}
