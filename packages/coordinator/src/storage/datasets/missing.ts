import { ComputedSet } from "@weft/agent/planning";
import { SlotSet } from "@weft/shared/base/slot-set";
import { indexOfKey, ownedPrefixes } from "@weft/shared/plan/object-keys";
import { listPages } from "../client/listing";
import { inParallel } from "../client/parallel";
import type { Storage } from "../client/storage";
import { unless } from "../client/storage-error";
import { computedKeysOf, MAX_MANIFEST_RANGES, type Manifest } from "./manifest";
import { coarsened, type Range } from "./unwritten";

const PARALLEL_LISTINGS = 16;

/** Lists a data set, and returns ranges that cover every object that is absent or has another size. */
export async function missingRanges(storage: Storage, manifest: Manifest, firstBucket: string): Promise<Range[]> {
  const set = new ComputedSet(computedKeysOf(manifest, firstBucket), manifest.sizes, 0, 0);
  const present = new SlotSet();
  const list = async (bucket: string, prefix: string): Promise<void> => {
    for await (const { entries } of listPages(storage, { bucket, prefix })) {
      for (const { key, size } of entries) {
        const index = indexOfKey(key);
        const object = index < manifest.objects ? set.objectAt(index, 0, index) : undefined;
        if (object?.key === key && object.bucket === bucket && object.size === size) present.add(index);
      }
    }
  };
  const prefixes = ownedPrefixes(manifest.id, manifest.prefix);
  for (const bucket of set.keys.buckets) {
    await inParallel(prefixes, PARALLEL_LISTINGS, (prefix) => list(bucket, prefix)).catch(unless(404));
  }

  let ranges: Range[] = [];
  for (let from = present.nextAbsent(0), to = from; from < manifest.objects; from = present.nextAbsent(to)) {
    for (to = from; to < manifest.objects && !present.has(to); ) to++;
    if (ranges.push([from, to]) > 100 * MAX_MANIFEST_RANGES) ranges = coarsened(ranges, MAX_MANIFEST_RANGES);
  }
  return coarsened(ranges, MAX_MANIFEST_RANGES);
}
