import * as z from "zod";
import type { Attempt } from "../../s3/http1/attempt";
import { partOf } from "../keys/placement";
import type { KeySource, ObjectRef } from "../keys/source";
import { WriteJob } from "./jobs";
import { defineOperation, type JobSource, type OperationContext } from "./operation";
import { partLanes, putter } from "./put";

/** Writes this thread's share of a computed set, once. */
export function filling(
  context: OperationContext,
  write: (attempt: Attempt, object: ObjectRef) => Promise<string | undefined>,
): JobSource {
  const { store, setIndex, placement } = context;
  const set = store.computed(setIndex, placement);
  const { versions } = set.keys;
  // Without versions there is nothing to remember: the set's count already covers these keys.
  const keys: Pick<KeySource, "wasWritten"> =
    versions > 0 ? context.keys() : context.log.follow(setIndex, { wasWritten() {} });
  function* objects(): Generator<ObjectRef, undefined> {
    const own = partOf(set.unwrittenCount, placement.positions);
    for (let generation = 0; generation < Math.max(1, versions); generation++) {
      for (const index of set.unwritten(own)) yield set.objectAt(index, generation, index);
    }
  }
  const remaining = objects();
  return () => {
    const { value: object } = remaining.next();
    return object && new WriteJob("PUT", keys, object, write);
  };
}

export default defineOperation({
  options: z.strictObject({ partLanes }),
  records: () => ({ PUT: "bytes" }),
  effect: "fills",
  once: true,
  core: true,
  create: (context, options) => filling(context, putter(context, options.partLanes)),
});
