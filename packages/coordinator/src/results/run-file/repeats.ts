import { UsageError } from "@weft/shared/base/errors";
import type { Window } from "@weft/shared/tally/figures";
import type { Summary, Totals } from "../summary/summary";

/** Fingerprints of a run. A merge keeps each agent's figures, so these also identify a run inside a merged file. */
function marksOf({ originMs, total, agents }: Summary): string[] {
  const markOf = ({ span, requests, bytes, latencyMs }: Totals & { span?: Window }): string =>
    [Math.round(originMs + (span?.startMs ?? 0)), requests, bytes, latencyMs.mean.toPrecision(6)].join();
  return [total, ...agents.filter(({ span, requests }) => span && requests > 0)].map(markOf);
}

/** A duplicate run would double a merge's throughput, and look like a noise-free repeat in a comparison. */
export function refuseRepeats(runs: Summary[]): void {
  const seen = new Map<string, string>();
  for (const run of runs) {
    const marks = marksOf(run);
    const twin = marks.map((mark) => seen.get(mark)).find(Boolean);
    if (twin) {
      throw new UsageError(
        `${twin} and ${run.file} hold the same run. Give each run once, and no merge beside its parts.`,
      );
    }
    for (const mark of marks) seen.set(mark, run.file);
  }
}
