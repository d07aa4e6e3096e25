import type { Target } from "@weft/shared/plan/target";
import { namedScope, ownedScopes } from "../storage/scope";
import { sweep } from "../storage/sweeper";
import { bucketsOf, manifestKey } from "./manifest";
import { withManifestStore } from "./manifest-store";

/** Removes a data set's objects, then its manifest, so that an interrupted removal can be repeated. Buckets stay. */
export const removeDataset = (
  target: Target,
  bucket: string,
  name: string,
  onProgress: (removed: number) => void,
): Promise<number> =>
  withManifestStore(target, bucket, name, async (store) => {
    const manifest = await store.require();
    await store.write({ ...manifest, state: "partly-deleted", unwritten: [] });
    const scopes = ownedScopes(manifest.id, manifest.prefix);
    const removed = await sweep(store.storage, bucketsOf(bucket, manifest.buckets), () => scopes, onProgress);
    await sweep(store.storage, [bucket], () => [namedScope(manifestKey(name), new Set())]);
    return removed;
  });
