import { basename } from "node:path";
import { Exit, type ExitStatus } from "@weft/shared/errors";
import { runFlags } from "../benchmark/run-flags";
import { runOptionsOf } from "../benchmark/run-options";
import type { Invocation } from "../cli/command";
import { printNotice } from "../cli/notice";
import { readTextFile } from "../cli/text-file";
import { fleetOf } from "../run/fleet-flags";
import type { RunObserver } from "../run/observer";
import { targetFlags } from "../target/flags";
import { compileWorkload } from "./compile";
import { worksTable, worksWarnings } from "./report";
import { targetOf } from "./storage";
import { type WorkResult, WorkTally } from "./tally";
import { type Notice, parseWorkload } from "./workload";

export const cosbenchFlags = { ...targetFlags, ...runFlags };

/** Generated files repeat one oddity in every stage, so each is told once, at its first place. */
function noticesOnce(): Notice {
  const told = new Set<string>();
  return (place, message) => {
    if (!told.has(message)) printNotice(`${place}: ${message}`);
    told.add(message);
  };
}

export async function runCosbench(path: string, invocation: Invocation<typeof cosbenchFlags>): Promise<ExitStatus> {
  const { flags } = invocation;
  const notice = noticesOnce();
  const workload = parseWorkload(readTextFile(path), path, notice);
  const { target, renewKeys } = await targetOf(workload, invocation, flags["dry-run"], notice);
  const compiled = compileWorkload(workload, target, fleetOf(flags).addresses.length || 1, notice);
  const { plan, changedBuckets } = compiled;

  const tally = new WorkTally(compiled);
  let works: WorkResult[] = [];
  const judge: RunObserver = {
    async start(run) {
      const { occupancyNotices } = await import("./occupancy");
      for (const message of await occupancyNotices(run.plan.target, changedBuckets)) printNotice(message);
    },
    finish({ summary }) {
      works = tally.results();
      Object.assign(summary, { works });
      summary.warnings.push(...worksWarnings(works));
    },
  };
  const options = runOptionsOf(plan, invocation, { workload: workload.name, file: basename(path) });
  const { runAndReport } = await import("../benchmark/run");
  const status = await runAndReport(plan, { ...options, renewKeys, observers: [tally, judge] }, invocation);
  if (works.length > 0) {
    // Only the text report has room for the table.
    const beside = flags.format === "text" && !flags.json && !flags.stdout && flags["analyze.out"] !== "-";
    (beside ? process.stdout : process.stderr).write(`\n${worksTable(works)}\n`);
  }
  return works.some((work) => work.status === "failed") && status !== Exit.couldNotRun ? Exit.checkFailed : status;
}
