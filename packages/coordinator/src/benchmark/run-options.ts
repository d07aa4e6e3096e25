import type { Plan } from "@weft/shared/plan/plan";
import { baseNameOf } from "../output/flags";
import { secrets } from "../output/secrets";
import { analysisOptionsOf } from "../report/output";
import type { RunOptions } from "../run/execute";
import { fleetOf } from "../run/fleet-flags";
import { runFileName } from "./file-name";
import type { RunInvocation } from "./run-flags";

/** What `executePlan` needs besides the plan. `settings` are the flags that shape the load. */
export function runOptionsOf(plan: Plan, invocation: RunInvocation, settings: Record<string, string> = {}): RunOptions {
  const { name, flags } = invocation;
  const fleet = fleetOf(flags);
  const file = flags.benchdata ? `${baseNameOf(flags.benchdata)}.csv.zst` : runFileName(name, plan.runId);
  return {
    fleet,
    file: flags.stress && !flags.benchdata ? undefined : file,
    skipsRows: flags.stress,
    about: {
      command: name,
      commandLine: invocation.commandLine,
      settings,
      labels: secrets.quotedPairs(Object.fromEntries(flags.label)),
      thresholds: flags.threshold.length > 0 ? flags.threshold.map(({ text }) => text) : undefined,
      commands: flags.at.length || undefined,
    },
    analysis: analysisOptionsOf(flags),
    startAtMs: flags.syncstart,
    quiet: flags.quiet,
  };
}
