import { integerFlag, switchFlag } from "../../flags/flag";
import { datasetFlag } from "../../storage/datasets/flags";
import { objectSizeFlag, objectsFlag } from "../load-flags/object-flags";
import { listingFlags, sourceOf } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description:
    "Uploads --objects objects from each agent, then deletes each once, until none is left or the time is up.\n" +
    "With --list-existing it deletes objects that weft did not write: all in the folder --prefix, unless --objects is given.",
  supports: ["verify", "audit"],
  flags: {
    objects: objectsFlag(25_000),
    "obj.size": objectSizeFlag("1KiB"),
    batch: integerFlag({
      help: "Keys in each operation, sent by DeleteObjects 1,000 at a time; 0 sends DeleteObject.",
      default: "100",
      max: 100_000,
    }),
    ...listingFlags,
    "whole-bucket": switchFlag({ help: "With --list-existing and no --prefix, delete from all of the bucket." }),
    dataset: datasetFlag(),
  },
  design: async (flags, run) => ({
    ...(await sourceOf(flags, run, { deletes: true })),
    operations: [{ type: "delete", options: { batch: flags.batch } }],
  }),
});
