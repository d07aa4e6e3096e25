import { WeftError } from "@weft/shared/errors";
import type { Target } from "@weft/shared/plan/target";
import { probe, withStorage } from "./preflight";
import { ownedScopes } from "./scope";
import type { Swept } from "./sweep";
import { sweep } from "./sweep";
import { Written } from "./written";

/** What an earlier run's keys are found by. */
export interface RunPlace {
  id: string;
  buckets: string[];
  prefix: string;
}

/** Removes an earlier run's objects, versions and open uploads. */
export function removeRun(
  target: Target,
  { id, buckets, prefix }: RunPlace,
  onProgress: (removed: number) => void,
): Promise<Swept> {
  const scopes = ownedScopes(id, prefix);
  const place = { bucket: buckets[0]!, prefix: scopes[0]!.prefixes[0]! };
  return withStorage(target, place, async (storage) => {
    if ((await probe(storage, place)) === "missing") {
      throw new WeftError("no-bucket", `The bucket "${place.bucket}" does not exist; check --bucket and --host.`);
    }
    return sweep(storage, buckets, scopes, Written.unknown(), onProgress);
  });
}
