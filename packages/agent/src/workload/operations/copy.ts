import * as z from "zod";
import { WriteJob } from "./jobs";
import { defineOperation } from "./operation";

export default defineOperation({
  options: z.strictObject({ to: z.int().min(0) }),
  records: () => ({ COPY: "bytes" }),
  unverifiable: true,
  effect: "writes",
  affectedSet: ({ to }) => to,
  core: true,
  create(context, { to }) {
    const sources = context.keys();
    const copies = context.keys(to);
    return (worker) => {
      const source = sources.toRead(worker);
      const copy = source && copies.toWrite(worker);
      if (!source || !copy) return undefined;
      const wasWritten: typeof copies.wasWritten = (_object, outcome, versionId) => {
        sources.wasRead(source);
        copies.wasWritten(copy, outcome, versionId);
      };
      return new WriteJob("COPY", { wasWritten }, { ...copy, size: source.size }, (attempt) =>
        context.s3.copy(attempt, source, copy),
      );
    };
  },
});
