import { UsageError } from "@weft/shared/base/errors";
import { integerFlag } from "../../flags/flag";
import { largestSize, objectSizeFlag } from "../load-flags/object-flags";
import { defineWorkload } from "./workload";

const MAX_ARCHIVE_BYTES = 2 ** 30;

export default defineWorkload({
  description: "Uploads a zip archive for each agent, then downloads its members at random. The server extracts them.",
  supports: [],
  flags: {
    files: integerFlag({ help: "Members of each archive.", default: "10000", min: 1, max: 1_000_000 }),
    "obj.size": objectSizeFlag("10KiB", "each member"),
  },
  design({ files, "obj.size": size }, run) {
    if (files * largestSize(size) > MAX_ARCHIVE_BYTES) {
      throw new UsageError(
        "An archive is built in memory, so --files times --obj.size must be at most 1GiB. Lower one.",
      );
    }
    return {
      sets: [run.ownSet(size, { count: run.agents })],
      prepare: { workers: run.agents, operations: [{ type: "zip-fill", options: { files } }] },
      operations: [{ type: "zip-get", options: { files } }],
      needs: ["zip"],
    };
  },
});
