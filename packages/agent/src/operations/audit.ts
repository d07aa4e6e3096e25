import { ErrorClass } from "@weft/shared/records/error-classes";
import { z } from "zod";
import type { ObjectRef } from "../keys/source";
import type { Attempt } from "../wire/attempt";
import { download, ifMissing, ReadJob } from "./jobs";
import { defineOperation } from "./operation";

export default defineOperation({
  options: z.strictObject({}),
  effect: "reads",
  core: true,
  create(context) {
    const objects = context.store.ledger(context.setIndex, context.placement).acknowledged();
    const readBack = (attempt: Attempt, object: ObjectRef): Promise<number> =>
      download(context, attempt, object, {}).catch((failure) => {
        throw ifMissing(failure, ErrorClass.lost, "The server acknowledged this write and no longer has the object.");
      });
    return () => {
      const { value: object } = objects.next();
      return object && new ReadJob("AUDIT", context, { wasRead() {} }, object, readBack);
    };
  },
});
