import { UsageError } from "@weft/shared/base/errors";
import { objectSizeFlag } from "../load-flags/object-flags";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Each worker appends to an object of its own, by x-amz-write-offset-bytes. Few servers can do this.",
  supports: [],
  flags: { "obj.size": objectSizeFlag("10MiB", "each append") },
  design(flags, run) {
    const algorithm = run.upload.checksum?.algorithm ?? "CRC64NVME";
    if (run.upload.md5 || !algorithm.startsWith("CRC")) {
      throw new UsageError("Appends need a full-object checksum. Use --checksum CRC64NVME, CRC32 or CRC32C.");
    }
    return {
      sets: [run.ownSet(flags["obj.size"])],
      operations: [{ type: "append" }],
      upload: { checksum: { algorithm, fullObject: true } },
      needs: ["append"],
    };
  },
});
