import { ComputedSet } from "@weft/agent/keys/computed";
import { UsageError } from "@weft/shared/errors";
import { meanSize } from "@weft/shared/objects/sizes";
import type { Plan } from "@weft/shared/plan/plan";
import { formatBytes } from "@weft/shared/units/format";

/** Up to here sizes are added one by one, in about a second. Beyond it their mean is within a fraction of a percent. */
const MAX_SUMMED_OBJECTS = 2_000_000;

/** What the prepare stage writes. */
export function prepareBytes({ stages, sets }: Plan): number {
  const operation = stages.find(({ phase }) => phase === "prepare")?.groups[0]?.operations[0];
  if (!operation) return 0;
  const { keys, sizes } = sets[operation.set]!;
  if (keys.kind !== "computed") return Math.ceil(meanSize(sizes));
  const objects = keys.count * (keys.versions || 1) * Number(operation.options.files ?? 1);
  if (sizes.kind === "fixed") return objects * sizes.bytes;
  if (operation.type !== "fill" || objects > MAX_SUMMED_OBJECTS) return Math.ceil(objects * meanSize(sizes));

  const set = new ComputedSet(keys, sizes, 0, 0);
  let bytes = 0;
  for (let at = 0; at < objects; at++) bytes += set.objectAt(at % keys.count, Math.floor(at / keys.count), 0).size;
  return bytes;
}

/** Gives the measured stage what prepare leaves of `--max-bytes`. */
export function limitWrites(plan: Plan, maxBytes: number): void {
  if (maxBytes === 0) throw new UsageError("--max-bytes must be above 0. Leave it out for no limit.");
  const prepared = prepareBytes(plan);
  if (prepared > maxBytes) {
    throw new UsageError(
      `Prepare alone writes ${formatBytes(prepared)}, more than --max-bytes ${formatBytes(maxBytes)}. Lower --objects or --obj.size.`,
    );
  }
  plan.stages.find(({ phase }) => phase === "measured")!.groups[0]!.stop.writtenBytes = maxBytes - prepared;
}
