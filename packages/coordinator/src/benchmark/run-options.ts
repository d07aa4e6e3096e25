import type { Plan } from "@weft/shared/plan/plan";
import { secretsOf } from "@weft/shared/plan/secrets";
import { scrub } from "@weft/shared/text";
import { analysisOptionsOf } from "../report/output";
import type { RunOptions } from "../run/execute";
import { fleetOf } from "../run/fleet-flags";
import { runFileName } from "./file-name";
import type { RunInvocation } from "./run-flags";

/** `--benchdata` without a suffix that the user may have added. */
export const baseNameOf = (benchdata: string): string => benchdata.replace(/\.(csv|json)\.zst$/, "");

/** What `executePlan` needs besides the plan. `settings` are the flags that shape the load. */
export function runOptionsOf(
  plan: Plan,
  { name, flags, commandLine }: RunInvocation,
  settings: Record<string, string> = {},
): RunOptions {
  const file = flags.benchdata ? `${baseNameOf(flags.benchdata)}.csv.zst` : runFileName(name, plan.runId);
  return {
    fleet: fleetOf(flags),
    file: flags.stress ? undefined : file,
    about: {
      command: name,
      // An `--at` command may spell out a key.
      commandLine: flags.at.length > 0 ? scrub(commandLine, secretsOf(plan.target)) : commandLine,
      settings,
      labels: Object.fromEntries(flags.label),
      thresholds: flags.threshold.length > 0 ? flags.threshold.map(({ text }) => text) : undefined,
      commands: flags.at.length || undefined,
    },
    analysis: analysisOptionsOf(flags),
    startAtMs: flags.syncstart,
    quiet: flags.quiet,
  };
}
