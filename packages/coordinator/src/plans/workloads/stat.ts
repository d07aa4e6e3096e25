import { datasetFlag } from "../../storage/datasets/flags";
import { objectSizeFlag, objectsFlag } from "../load-flags/object-flags";
import { listingFlags, sourceOf, versionsFlag } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Uploads --objects objects from each agent, then sends HEAD requests for them at random.",
  supports: ["access", "verify", "audit"],
  flags: {
    objects: objectsFlag(10_000),
    "obj.size": objectSizeFlag("1KB"),
    versions: versionsFlag,
    ...listingFlags,
    dataset: datasetFlag(),
  },
  design: async (flags, run) => ({ ...(await sourceOf(flags, run)), operations: [{ type: "stat" }] }),
});
