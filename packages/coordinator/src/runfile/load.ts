import type { Note } from "@weft/shared/records/notes";
import { Aggregator } from "../analysis/aggregator";
import type { AnalysisOptions } from "../analysis/options";
import type { Summary } from "../analysis/summary";
import type { Threshold } from "../gates/threshold";
import { readInBulk } from "./reader";
import { Source } from "./source";
import { parseWarpCommandLine, type WarpInvocation } from "./warp-command-line";
import { corrected } from "./warp-json/corrections";
import { readDocument, writerOf } from "./warp-json/document";
import { summaryOfDocument } from "./warp-json/summary";

export interface LoadedSummary extends Summary {
  /** What a file in one of warp's formats has in place of `run`. */
  warp?: WarpInvocation;
  /** Such as `weft 1.0.0`, for a document in warp's format that weft wrote. */
  writer?: string;
}

/** The figures of any run file: weft's, or warp's CSV or JSON, compressed or not. `-` is stdin. Any `thresholds` replace the run's own. */
export async function loadSummary(
  path: string,
  options: AnalysisOptions = {},
  thresholds: Threshold[] = [],
  onNote: (note: Note) => void = () => {},
): Promise<LoadedSummary> {
  const source = new Source(path);
  if (await source.isJson()) {
    const document = corrected(await readDocument(source));
    const writer = writerOf(document);
    return { ...withCommandLine(summaryOfDocument(document, path, options, thresholds), document.commandline), writer };
  }
  const aggregator = new Aggregator(options, thresholds);
  const commandLine = await readInBulk(source, {
    note(note) {
      aggregator.note(note);
      onNote(note);
    },
    batch: (batch) => aggregator.batch(batch),
  });
  return withCommandLine(aggregator.summary(path), commandLine);
}

export const withCommandLine = (summary: Summary, commandLine: string): LoadedSummary =>
  commandLine ? { ...summary, warp: parseWarpCommandLine(commandLine) } : summary;
