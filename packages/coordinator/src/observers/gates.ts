import { type FlagValues, inSection, listFlag } from "../flags/flag";
import { parseThreshold } from "../results/checks/threshold";
import type { RunObserver } from "../run/observer";
import { AbortObserver } from "./abort-on";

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
