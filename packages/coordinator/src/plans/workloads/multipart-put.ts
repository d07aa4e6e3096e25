import { UsageError } from "@weft/shared/base/errors";
import { LIMITS } from "@weft/shared/plan/limits";
import { integerFlag } from "../../flags/flag";
import { partSizeFlag, requireParts } from "./multipart";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description:
    "Each worker creates an upload, sends --parts parts and completes it, again and again. Each step is recorded.",
  supports: [],
  flags: {
    parts: integerFlag({ help: "Parts in each upload.", default: "100", min: 1, max: LIMITS.parts }),
    "part.size": partSizeFlag,
    "part.concurrent": integerFlag({ help: "Parts that each worker sends at once.", default: "20", min: 1 }),
  },
  design(flags, run) {
    requireParts(run);
    run.noticeUnused(["obj.randsize"], "all parts have the same size.");
    if (run.isGiven("part.concurrent") && flags["part.concurrent"] > flags.parts) {
      throw new UsageError(
        `--part.concurrent is above the ${flags.parts} parts of an upload. Lower it, or raise --parts.`,
      );
    }
    return {
      sets: [run.ownSet({ min: flags["part.size"], max: flags["part.size"] })],
      operations: [{ type: "multipart-put", options: { parts: flags.parts } }],
      lanesPerWorker: Math.min(flags["part.concurrent"], flags.parts),
    };
  },
});
