import { operationsOf } from "@weft/agent/planning";
import { UsageError } from "@weft/shared/base/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { endpointLabel } from "@weft/shared/plan/target";
import type { Filters } from "@weft/shared/records/notes";
import { namesHost } from "@weft/shared/tally/cell-table";
import { type FlagValues, inSection, listFlag } from "../flags/flag";
import { didYouMean } from "../flags/nearest";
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

/** Refuses, before any load, a threshold or filter that no record can match. It would otherwise fail after the run. */
export function checkGates(plan: Plan, flags: FlagValues<typeof gateFlags>, { op: onlyOp, host }: Filters): void {
  const operations = plan.stages
    .flatMap(({ phase, groups }) => (phase === "measured" ? groups : []))
    .flatMap((group) => operationsOf(plan, group));
  const ops = new Map(operations.flatMap(({ kind, options }) => Object.entries(kind.records(options))));
  const noSuchOp = (op: string): string =>
    `this run measures no ${op}.${didYouMean(op, [...ops.keys()])} Its operations are: ${[...ops.keys()].join(", ") || "none"}.`;
  if (onlyOp && !ops.has(onlyOp)) throw new UsageError(`--analyze.op: ${noSuchOp(onlyOp)}`);
  const { endpoints, tls, publicBase } = plan.target;
  const hosts = endpoints.map((endpoint) => endpointLabel(endpoint, tls !== undefined));
  if (host && !publicBase && !hosts.some((name) => namesHost(host, name)))
    throw new UsageError(`--analyze.host: ${host} is not among this run's hosts, such as ${hosts[0]}.`);

  for (const flag of ["threshold", "abort-on"] as const) {
    for (const { text, op = flag === "threshold" ? onlyOp : undefined, measure } of flags[flag]) {
      const refuse = (why: string): UsageError => new UsageError(`--${flag} '${text}' can never be judged: ${why}`);
      if (op ? !ops.has(op) : ops.size === 0) throw refuse(noSuchOp(op ?? "request"));
      if (flag === "threshold" && onlyOp && op !== onlyOp) throw refuse(`--analyze.op ${onlyOp} leaves ${op} out.`);
      if (measure.kind === "byte rate" && !(op ? [ops.get(op)] : [...ops.values()]).includes("bytes"))
        throw refuse(`${op ?? "this run"} moves no bytes. Give the rate in obj/s.`);
    }
  }
}
