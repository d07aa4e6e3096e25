import { reportLoss } from "../output/terminal";
import { unfiltered } from "../results/summary/summary";
import { warpDocument } from "../results/warp-json/from-summary";
import type { LiveRun, RunObserver, RunResult } from "../run/observer";

/**
 * Saves warp's JSON document where scripts written for warp look for it. A run without records does not replace an
 * older document.
 */
export function warpSummaryWriter(): RunObserver {
  let run: LiveRun;
  async function save({ summary }: RunResult): Promise<void> {
    const whole = unfiltered(summary);
    if (whole.total.requests > 0) await run.files.saveSummary(warpDocument(whole)).catch(reportLoss);
  }
  return {
    start(liveRun) {
      run = liveRun;
    },
    finish: save,
    cleanupFailed: save,
  };
}
