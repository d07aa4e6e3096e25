import { unfiltered } from "../analysis/summary";
import { warpDocument } from "../report/warp-document";
import type { RunObserver, RunResult } from "../run/observer";
import { writeZstdFile } from "../runfile/write-zstd";

/** Saves warp's JSON document where scripts written for warp look for it. A run without records leaves an older one. */
export function warpSummaryWriter(path: string): RunObserver {
  async function save({ summary }: RunResult): Promise<void> {
    const whole = unfiltered(summary);
    if (whole.total.requests > 0) await writeZstdFile(path, JSON.stringify(warpDocument(whole)));
  }
  return { finish: save, cleanupFailed: save };
}
