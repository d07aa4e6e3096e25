import { UsageError } from "@weft/shared/base/errors";
import { integerFlag, switchFlag } from "../../flags/flag";
import { largestSize, objectSizeFlag } from "../load-flags/object-flags";
import { defineWorkload } from "./workload";

const MAX_BYTES_IN_MEMORY = 2 ** 30;
const MAX_COMPRESSED_MEMBER_BYTES = 10 * 2 ** 20;

export default defineWorkload({
  description: "Uploads tar archives, each of which the server unpacks into --objs.per objects.",
  supports: [],
  flags: {
    "obj.size": objectSizeFlag("512KiB", "each member"),
    "objs.per": integerFlag({ help: "Members of each archive.", default: "50", min: 1, max: 100_000 }),
    compress: switchFlag({ help: "Make the members identical, and compress the archive with zstd." }),
  },
  design({ "obj.size": size, "objs.per": members, compress }, run) {
    if (compress && largestSize(size) > MAX_COMPRESSED_MEMBER_BYTES) {
      throw new UsageError("With --compress, --obj.size must be at most 10MiB.");
    }
    if (largestSize(size) * run.concurrent * (compress ? 1 : members) > MAX_BYTES_IN_MEMORY) {
      throw new UsageError(
        "Archives are built in memory, and these pass 1GiB. Lower --obj.size, --objs.per or --concurrent.",
      );
    }
    return {
      sets: [run.ownSet(size)],
      operations: [{ type: "snowball", options: { members, compress } }],
      needs: ["snowball"],
    };
  },
});
