import { bucketFlags, VERSIONED_BUCKET } from "../../storage/target/flags";
import { objectSizeFlag, objectsFlag } from "../load-flags/object-flags";
import { shareFlags, weightedOperations } from "./shares";
import { uploaded } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Like mixed, with versioning on: PUT adds a version to a key, and the others pick a version at random.",
  supports: ["access", "verify", "audit"],
  flags: {
    bucket: { ...bucketFlags.bucket, section: undefined, default: VERSIONED_BUCKET },
    objects: objectsFlag(250),
    "obj.size": objectSizeFlag("10MiB"),
    ...shareFlags,
  },
  design: (flags, run) => ({ ...uploaded(flags, run, { versions: 1 }), operations: weightedOperations(flags) }),
});
