import { unfiltered } from "../analysis/summary";
import { warpDocument } from "../report/warp-document";
import type { RunObserver } from "../run/observer";
import { writeZstdFile } from "../runfile/write-zstd";

/** Saves warp's JSON document where scripts written for warp look for it. A run without records leaves an older one. */
export const warpSummaryWriter = (path: string): RunObserver => ({
  async finish({ summary }) {
    const whole = unfiltered(summary);
    if (whole.total.requests > 0) await writeZstdFile(path, JSON.stringify(warpDocument(whole)));
  },
});
