import type { Sources } from "@weft/shared/records/notes";
import { jointChecks } from "../../analysis/checks";
import { toolsOf } from "../../analysis/tools";
import type { LoadedSummary } from "../load";

function readsWholeObjects({ operations: { GET }, warp }: LoadedSummary): boolean {
  const isRanged =
    warp && (warp.command === "multipart" || warp.settings.range === "true" || warp.settings["range-size"]);
  return !GET || (GET.workingSet?.bytes !== undefined && !isRanged);
}

/** What a merged file must keep of its runs, since it has no plan. */
export const sourcesOfMerge = (runs: LoadedSummary[]): Sources => ({
  tools: [...new Set(runs.flatMap(toolsOf))],
  wholeReads: runs.every(readsWholeObjects),
  checks: jointChecks(runs),
});
