import { Exit, type ExitStatus } from "@weft/shared/errors";
import type { Summary } from "../analysis/summary";
import { type FlagValues, inSection, listFlag } from "../cli/flag";
import type { RunObserver } from "../run/observer";
import { ABORTED, AbortObserver } from "./abort";
import { judgeThreshold, parseThreshold } from "./threshold";

export const thresholdFlag = inSection("Gates", {
  threshold: listFlag("COMPARISON", parseThreshold, {
    help: "Exit with 4 unless this holds, such as 'GET.p99<50ms', 'throughput>1GiB/s' or 'errors<0.1%'. Repeatable.",
  }),
});

export const gateFlags = inSection("Gates", {
  ...thresholdFlag,
  "abort-on": listFlag("COMPARISON", parseThreshold, {
    help: "Stop early, save and exit with 4 once this holds for the last 5 seconds, such as 'errors>50%'. Repeatable.",
  }),
});

export const gateObservers = (flags: FlagValues<typeof gateFlags>): RunObserver[] =>
  flags["abort-on"].length > 0 ? [new AbortObserver(flags["abort-on"])] : [];

/** Adds the thresholds' results to the summary, so call it before printing. Returns the final exit status. */
export function applyGates(summary: Summary, flags: FlagValues<typeof thresholdFlag>, status: ExitStatus): ExitStatus {
  if (flags.threshold.length > 0) {
    summary.thresholds = flags.threshold.map((threshold) => judgeThreshold(threshold, summary));
  }
  const failed = summary.thresholds?.some(({ passed }) => !passed);
  return failed || summary.warnings.some(({ code }) => code === ABORTED) ? Exit.checkFailed : status;
}
