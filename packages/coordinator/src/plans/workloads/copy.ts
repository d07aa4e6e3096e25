import { objectSizeFlag, objectsFlag } from "../load-flags/object-flags";
import { uploaded } from "./source";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Uploads --objects objects from each agent, then has the server copy them at random to new keys.",
  supports: ["access"],
  flags: { objects: objectsFlag(2500), "obj.size": objectSizeFlag("10MiB") },
  design(flags, run) {
    const { sets, prepare } = uploaded(flags, run);
    return {
      sets: [...sets, run.ownSet(flags["obj.size"])],
      prepare,
      operations: [{ type: "copy", options: { to: 1 } }],
    };
  },
});
