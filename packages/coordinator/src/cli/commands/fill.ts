import { defineCommand } from "../../flags/command";
import { fillFlags } from "../../plans/fill/fill-flags";

export default defineCommand({
  description:
    "Writes a named data set, which get, stat, list, mixed and delete then take with --dataset instead of preparing.\n" +
    "Run it again to resume. weft cleanup --dataset NAME removes the set.",
  flags: fillFlags,
  run: async (invocation) => (await import("../../plans/fill/fill")).fill(invocation),
});
