import { bucketFlags } from "../../storage/target/flags";
import { objectSizeFlag, objectsFlag } from "../load-flags/object-flags";
import { uploaded, versionsFlag } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description:
    "Uploads versions to a bucket with object lock, then sets a day's governance retention on them at random.",
  supports: ["access"],
  flags: {
    // Only a new bucket can get object lock, and weft never recreates one.
    bucket: { ...bucketFlags.bucket, section: undefined, default: "warp-benchmark-bucket-locked" },
    objects: objectsFlag(25_000),
    "obj.size": objectSizeFlag("1KiB"),
    versions: { ...versionsFlag, default: "5" },
  },
  design: (flags, run) => ({
    ...uploaded(flags, run, { versions: flags.versions }),
    operations: [{ type: "retention" }],
    needs: ["versioning", "object-lock"],
  }),
});
