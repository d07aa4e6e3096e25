import { UsageError } from "@weft/shared/errors";
import type { Summary } from "../analysis/summary";

/** A copy of a run would double a merge's throughput, and pass for a repeat without noise in a comparison. */
export function refuseRepeats(runs: Summary[]): void {
  const seen = new Map<string, string>();
  for (const { file, originMs, total } of runs) {
    const identity = [
      Math.round(originMs + (total.span?.startMs ?? 0)),
      total.requests,
      total.bytes,
      total.latencyMs.mean.toPrecision(6),
    ].join();
    const twin = seen.get(identity);
    if (twin) throw new UsageError(`${twin} and ${file} hold the same run. Give each run once.`);
    seen.set(identity, file);
  }
}
