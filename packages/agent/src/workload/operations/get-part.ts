import { sizeAt } from "@weft/shared/plan/object-sizes";
import * as z from "zod";
import { UNKNOWN_SIZE } from "../keys/source";
import { Download } from "./download";
import { ReadJob } from "./jobs";
import { defineOperation } from "./operation";
import { partBytesFor } from "./write-object";

export default defineOperation({
  options: z.strictObject({}),
  records: () => ({ GET: "bytes" }),
  effect: "reads",
  core: true,
  create(context) {
    const keys = context.keys();
    return (worker) => {
      const object = keys.toRead(worker);
      if (!object) return undefined;
      const size = object.size === UNKNOWN_SIZE ? sizeAt(context.set.sizes, 0) : object.size;
      const partBytes = partBytesFor(size, context.plan.upload);
      const index = Math.floor(context.random() * Math.ceil(size / partBytes));
      const part = { from: index * partBytes, to: Math.min(size, (index + 1) * partBytes) };
      return new ReadJob("GET", context, keys, object, new Download(context, { partNumber: index + 1 }, part));
    };
  },
});
