import * as z from "zod";
import { checkSize, type Read, ReadJob } from "./jobs";
import { defineOperation } from "./operation";

export default defineOperation({
  options: z.strictObject({}),
  records: () => ({ STAT: "no bytes" }),
  effect: "reads",
  core: true,
  create(context) {
    const keys = context.keys();
    const stat: Read = {
      start: (attempt, object) => context.s3.head(attempt, object),
      check(size, object) {
        // A reply without a length does not prove that the object is corrupt.
        checkSize(object.size, size, context.group.verify && size >= 0);
        return 0;
      },
    };
    return (worker) => {
      const object = keys.toRead(worker);
      return object && new ReadJob("STAT", context, keys, object, stat);
    };
  },
});
