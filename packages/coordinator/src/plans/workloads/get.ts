import { UsageError } from "@weft/shared/base/errors";
import { choiceFlag, switchFlag, textFlag, valueFlag } from "../../flags/flag";
import { datasetFlag } from "../../storage/datasets/flags";
import { objectSizeFlag, objectsFlag, parseObjectSize } from "../load-flags/object-flags";
import { listingFlags, sourceOf, versionsFlag } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Uploads --objects objects from each agent, then downloads them at random.",
  supports: ["access", "verify", "audit"],
  flags: {
    objects: objectsFlag(2500),
    "obj.size": objectSizeFlag("10MiB"),
    versions: versionsFlag,
    range: switchFlag({ help: "Read a range of random length and offset." }),
    "range-size": valueFlag("SIZE", parseObjectSize, { help: "Read a range of this length at a random offset." }),
    ...listingFlags,
    dataset: datasetFlag(),
    download: choiceFlag(["signed", "presigned", "anonymous"], {
      help: "How downloads are authorised.",
      default: "signed",
    }),
    "public-url": textFlag("URL", { help: "The bucket's public address, for --download anonymous." }),
  },
  async design(flags, run) {
    if (flags["public-url"] !== undefined && flags.download !== "anonymous") {
      throw new UsageError("--public-url goes with --download anonymous.");
    }
    const rangeBytes = flags["range-size"];
    const options = { range: flags.range || rangeBytes !== undefined, rangeBytes, auth: flags.download };
    return { ...(await sourceOf(flags, run)), operations: [{ type: "get", options }], publicUrl: flags["public-url"] };
  },
});
