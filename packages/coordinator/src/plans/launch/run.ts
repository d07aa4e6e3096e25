import { Exit, type ExitStatus } from "@weft/shared/base/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { withoutSecrets } from "@weft/shared/plan/secrets";
import { checkGates, gateObservers } from "../../observers/gates";
import { lingerMonitors, monitorObservers } from "../../observers/monitors/flags";
import { progressUnless } from "../../observers/progress/progress";
import { serverProfileObservers } from "../../observers/server-profile";
import { checkTimes, TimedCommands } from "../../observers/timed-commands";
import type { ResultUploadFlags } from "../../observers/upload/flags";
import { warpSummaryWriter } from "../../observers/warp-summary";
import { print, printNotice, printToStderr } from "../../output/terminal";
import { printReport, type ReportFlags } from "../../present/report";
import type { LiveRun, RunObserver, RunResult } from "../../run/observer";
import type { RunOptions } from "../../run/options";
import { cleanupCommandOf } from "../../storage/cleanup/cleanup-command";
import type { RunInvocation } from "./run-flags";

async function resultUploadObservers(flags: ResultUploadFlags & ReportFlags): Promise<RunObserver[]> {
  return flags.upload
    ? [await (await import("../../observers/upload/uploader")).resultUploader(flags.upload, flags)]
    : [];
}

/** A start time that has just passed means tomorrow, and the wait would look like a hang. */
function noticeLateStart(startAtMs = 0): void {
  const hours = (startAtMs - Date.now()) / 3_600_000;
  if (hours > 12) printNotice(`The next time that the clock shows --syncstart is in ${Math.round(hours)} hours.`);
}

/** Without a run file, nothing else would keep the id by which the run's objects are found. */
function nameCleanupCommand({ plan: { runId, sets, target, setup, cleanup } }: LiveRun): void {
  if (!sets.some(({ keys }) => keys.kind === "computed" && keys.id === runId)) return;
  printNotice(
    `If objects of this run are left, this removes them: ${cleanupCommandOf(target, runId, setup.buckets, cleanup.prefix)}`,
  );
}

async function printPlan(plan: Plan, { fleet }: RunOptions): Promise<ExitStatus> {
  const agents = fleet.addresses.length > 0 ? fleet.addresses.join(", ") : "an agent on this machine";
  printNotice(`Dry run: nothing was contacted. This plan would run on ${agents}.`);
  await print(`${JSON.stringify(withoutSecrets(plan), null, 2)}\n`);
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

  // A reader that is slow to take the report must not hold up the cleanup.
  const out = flags.stdout ? printToStderr : (text: string): void => void print(text);
  const report = ({ summary }: RunResult): Promise<void> => printReport([summary], flags, out);
  const monitors = await monitorObservers(flags);
  const observers: RunObserver[] = [
    ...progressUnless(flags.quiet),
    ...(options.observers ?? []),
    ...(flags.stress ? [{ start: nameCleanupCommand }] : []),
    ...gateObservers(flags),
    new TimedCommands(flags.at),
    ...(flags.stdout ? [new (await import("../../observers/row-stream")).RowStream()] : []),
    { finish: report },
    ...(flags.benchdata && !flags.full ? [warpSummaryWriter()] : []),
    ...(await serverProfileObservers(flags)),
    ...(await resultUploadObservers(flags)),
    ...monitors,
  ];
  const { executePlan } = await import("../../run/execution");
  const result = await executePlan(plan, { ...options, observers });
  if (!result.interrupted) await lingerMonitors(monitors);
  return result.exitStatus;
}
