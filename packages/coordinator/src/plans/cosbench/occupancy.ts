import { ListObjectsV2Command } from "@aws-sdk/client-s3";
import type { Target } from "@weft/shared/plan/target";
import { inParallel } from "../../storage/client/parallel";
import { withStorage } from "../../storage/client/preflight";
import { unless } from "../../storage/client/storage-error";

const PARALLEL_LISTINGS = 32;
const NAMES_SHOWN = 10;

function bucketsText(names: string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return `${names.length > 1 ? "buckets" : "bucket"} ${names.slice(0, NAMES_SHOWN).join(", ")}${more}`;
}

/** What to tell the user about buckets that are not known to be empty, before the workload changes them. */
export async function occupancyNotices(target: Target, buckets: string[]): Promise<string[]> {
  const states = await withStorage(target, undefined, (storage) =>
    inParallel(buckets, PARALLEL_LISTINGS, (Bucket) =>
      storage
        .send(new ListObjectsV2Command({ Bucket, MaxKeys: 1 }))
        .catch(unless(404))
        .then((page) => (page?.Contents?.length ? "occupied" : "empty"), unless(403)),
    ),
  );
  const occupied = buckets.filter((_, index) => states[index] === "occupied");
  const unknown = buckets.filter((_, index) => states[index] === undefined);
  const risk = "Those with the names that the workload writes or deletes will be lost; no others are touched.";
  return [
    occupied.length > 0 ? [`There are already objects in the ${bucketsText(occupied)}. ${risk}`] : [],
    unknown.length > 0
      ? [`There may be objects in the ${bucketsText(unknown)}, which the keys may not list. ${risk}`]
      : [],
  ].flat();
}
