import { LIMITS } from "@weft/shared/plan/limits";
import { integerFlag, switchFlag } from "../../flags/flag";
import { objectSizeFlag } from "../load-flags/object-flags";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Uploads objects under new keys.",
  supports: ["verify", "audit"],
  flags: {
    "obj.size": objectSizeFlag("10MiB"),
    objects: integerFlag({ help: "Stop after this many uploads from each agent.", min: 1, max: LIMITS.objects }),
    post: switchFlag({ help: "Upload by a form with a signed policy, as browsers do." }),
  },
  design: (flags, run) => ({
    sets: [run.ownSet(flags["obj.size"])],
    operations: [{ type: "put", options: { post: flags.post } }],
    count: flags.objects && flags.objects * run.agents,
    needs: flags.post ? ["post"] : [],
  }),
});
