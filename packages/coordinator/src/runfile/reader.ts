import type { RunSink } from "@weft/shared/records/sink";

/**
 * PLACEHOLDER. Streams a CSV run file, weft's or warp's, into the sink; `-` is stdin. The first note is always `run`:
 * for warp's files one with `format` 0, no plan, and the first row's second as origin. A whole warp file gets an `end`
 * note, and a cut file of either kind a partial warning.
 */
export async function readRunFile(_path: string, _sink: RunSink): Promise<void> {
  throw new Error("not built");
}
