import { integerFlag } from "../../flags/flag";
import { objectSizeFlag } from "../load-flags/object-flags";
import { defineWorkload } from "./workload";

export default defineWorkload({
  description: "Uploads bodies by a form, each of which the server stores under --copies keys.",
  supports: [],
  flags: {
    "obj.size": objectSizeFlag("1MiB"),
    copies: integerFlag({ help: "Keys for each upload.", default: "100", min: 1, max: 10_000 }),
  },
  design: (flags, run) => ({
    sets: [run.ownSet(flags["obj.size"])],
    operations: [{ type: "fanout", options: { copies: flags.copies } }],
    needs: ["fanout"],
  }),
});
