import type { Random } from "@weft/shared/base/random";
import { logarithmicSize } from "@weft/shared/plan/object-sizes";
import type { Span } from "@weft/shared/plan/share";
import * as z from "zod";
import { Download } from "./download";
import { ReadJob } from "./jobs";
import { defineOperation } from "./operation";

/** A range at a uniformly random offset. Its length is `bytes`, or else drawn from the logarithmic distribution. */
function rangeIn(size: number, bytes: number | undefined, random: Random): Span | undefined {
  if (size < 1) return undefined;
  const length = Math.min(size, bytes ?? (size > 3 ? logarithmicSize(0, size - 2, random()) + 1 : 1));
  const from = Math.floor(random() * (size - length + 1));
  return { from, to: from + length };
}

export default defineOperation({
  options: z.strictObject({
    range: z.boolean().default(false),
    rangeBytes: z.int().min(1).optional(),
    auth: z.enum(["signed", "presigned", "anonymous"]).default("signed"),
  }),
  records: () => ({ GET: "bytes" }),
  effect: "reads",
  core: true,
  needsWire: ({ auth }) => auth !== "signed",
  create(context, { range, rangeBytes, auth }) {
    const keys = context.keys();
    const whole = { auth: auth === "signed" ? undefined : auth };
    return (worker) => {
      const object = keys.toRead(worker);
      if (!object) return undefined;
      const options =
        range || rangeBytes ? { ...whole, range: rangeIn(object.size, rangeBytes, context.random) } : whole;
      return new ReadJob("GET", context, keys, object, new Download(context, options));
    };
  },
});
