import { UsageError } from "@weft/shared/errors";
import { exitStatusOf } from "../analysis/checks";
import type { Summary } from "../analysis/summary";
import { defineCommand } from "../cli/command";
import { thresholdFlag } from "../gates/gates";
import { analysisOptionsOf, fullFlag, printReport, reportFlags } from "../report/output";
import { runFilesOf } from "../runfile/folders";

export default defineCommand({
  args: "FILE...",
  description:
    "Prints the report of each run file, weft's or warp's, compressed or not. A FILE may be a folder of them, or - for standard input.",
  flags: { ...reportFlags, ...thresholdFlag, ...fullFlag },
  async run({ flags, args }) {
    if (args.length === 0) throw new UsageError("Name a run file, or - for standard input: weft analyze FILE...");
    if (args.indexOf("-") !== args.lastIndexOf("-"))
      throw new UsageError("Standard input can be read only once. Give - once.");
    const options = analysisOptionsOf(flags);
    const { loadSummary } = await import("../runfile/load");
    const summaries: Summary[] = [];
    for (const path of await runFilesOf(args)) summaries.push(await loadSummary(path, options, flags.threshold));
    await printReport(summaries, flags);
    return exitStatusOf({ checks: summaries.flatMap(({ checks }) => checks) });
  },
});
