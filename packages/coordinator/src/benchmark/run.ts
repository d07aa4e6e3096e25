import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { Exit, type ExitStatus, UsageError } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { withoutSecrets } from "@weft/shared/plan/secrets";
import { printNotice } from "../cli/notice";
import { checkGates, gateObservers } from "../gates/gates";
import { lingerMonitors, monitorObservers } from "../monitor/flags";
import { printReport } from "../report/output";
import type { RunOptions } from "../run/execute";
import type { RunObserver, RunResult } from "../run/observer";
import { reasonOf } from "../runfile/file-error";
import { serverProfileObservers } from "../storage/server-profile";
import { resultUploadObservers } from "../storage/upload";
import type { RunInvocation } from "./run-flags";
import { baseNameOf } from "./run-options";
import { checkTimes, TimedCommands } from "./timed-commands";
import { warpSummaryWriter } from "./warp-summary";

/** These files are written only after the run, which is too late to find that their folder is missing. */
function checkWritable(pathsByFlag: Record<string, string | undefined>): void {
  for (const [flag, path] of Object.entries(pathsByFlag)) {
    if (!path || path === "-") continue;
    try {
      const found = statSync(path, { throwIfNoEntry: false });
      if (found?.isDirectory()) throw new Error("it is a folder");
      accessSync(found ? path : dirname(path), constants.W_OK);
    } catch (error) {
      throw new UsageError(`--${flag}: Cannot write ${path}: ${reasonOf(error)}.`);
    }
  }
}

/** A start that was missed by a minute is tomorrow's, which would look like a hang. */
function noticeLateStart(startAtMs = 0): void {
  const hours = (startAtMs - Date.now()) / 3_600_000;
  if (hours > 12) printNotice(`The next time that the clock shows --syncstart is in ${Math.round(hours)} hours.`);
}

function printPlan(plan: Plan, { fleet }: RunOptions): ExitStatus {
  const agents = fleet.addresses.length > 0 ? fleet.addresses.join(", ") : "an agent on this machine";
  printNotice(`Dry run: nothing was contacted. This plan would run on ${agents}.`);
  process.stdout.write(`${JSON.stringify(withoutSecrets(plan), null, 2)}\n`);
  return Exit.done;
}

/**
 * Runs a plan with all that `runFlags` ask for, and prints its report before cleanup. The observers in `options` finish
 * before the report, so they may still add to the summary.
 */
export async function runAndReport(plan: Plan, options: RunOptions, { flags }: RunInvocation): Promise<ExitStatus> {
  checkTimes(flags.at, plan);
  checkGates(plan, flags, options.analysis ?? {});
  noticeLateStart(flags.syncstart);
  if (flags["dry-run"]) return printPlan(plan, options);
  // Not in a dry run, since a script may make its folders just before the real one.
  const summaryFile = flags.benchdata && !flags.full ? `${baseNameOf(flags.benchdata)}.json.zst` : undefined;
  checkWritable({ "analyze.out": flags["analyze.out"], html: flags.html, benchdata: summaryFile });

  const report = ({ summary }: RunResult): Promise<void> =>
    printReport([summary], flags, flags.stdout ? process.stderr : process.stdout);
  const monitors = await monitorObservers(flags);
  const observers: RunObserver[] = [
    ...(options.observers ?? []),
    ...gateObservers(flags),
    new TimedCommands(flags.at),
    ...(flags.stdout ? [new (await import("./row-stream")).RowStream(process.stdout)] : []),
    { finish: report },
    ...(summaryFile ? [warpSummaryWriter(summaryFile)] : []),
    ...(await serverProfileObservers(flags)),
    ...(await resultUploadObservers(flags)),
    ...monitors,
  ];
  const { executePlan } = await import("../run/execute");
  const result = await executePlan(plan, { ...options, observers });
  if (!result.interrupted) await lingerMonitors(monitors);
  return result.exitStatus;
}
