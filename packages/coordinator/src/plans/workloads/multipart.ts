import { UsageError } from "@weft/shared/base/errors";
import { LIMITS } from "@weft/shared/plan/limits";
import { asFolder } from "@weft/shared/plan/object-keys";
import { integerFlag, textFlag, valueFlag } from "../../flags/flag";
import { parsePartSize } from "../load-flags/upload-flags";
import { defineWorkload, type RunContext } from "./workload";

const MAX_PARTS_AT_ONCE = 1024;

export const partSizeFlag = valueFlag("SIZE", parsePartSize, { help: "The size of each part.", default: "5MiB" });

export function requireParts(run: RunContext): void {
  if (!run.upload.multipart) throw new UsageError("This workload needs multipart uploads. Drop --disable-multipart.");
}

export default defineWorkload({
  description: "Uploads one object of --parts parts for each agent, then downloads its parts at random, by number.",
  supports: ["verify", "audit"],
  flags: {
    parts: integerFlag({ help: "Parts for each agent.", default: "200", min: 1, max: LIMITS.parts }),
    "part.size": partSizeFlag,
    "obj.name": textFlag("KEY", {
      help: "The object's key, which must not exist yet. By default a key of the run's own.",
    }),
  },
  design(flags, run) {
    requireParts(run);
    run.noticeUnused(["obj.randsize"], "all parts have the same size.");
    const parts = flags.parts * run.agents;
    if (parts > LIMITS.parts) {
      throw new UsageError(
        `--parts ${flags.parts} on ${run.agents} agents passes S3's ${LIMITS.parts} parts. Lower it.`,
      );
    }
    const bytes = parts * flags["part.size"];
    const own = run.ownSet({ min: bytes, max: bytes }, { count: 1, folders: 0 });
    const options = { partLanes: Math.min(parts, run.concurrent, MAX_PARTS_AT_ONCE) };
    const operations = [{ type: "get-part" }];
    if (!flags["obj.name"])
      return { sets: [own], prepare: { workers: 1, operations: [{ type: "fill", options }] }, operations };

    const key = asFolder(run.prefix) + flags["obj.name"];
    return {
      sets: [{ ...own, keys: { kind: "literal", bucket: { prefix: run.bucket }, object: { prefix: key } } }],
      prepare: { workers: 1, operations: [{ type: "put", options }], stop: { count: 1 } },
      operations,
      namedKeys: [key],
    };
  },
});
