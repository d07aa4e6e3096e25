import type { Summary } from "../analysis/summary";
import type { Page } from "./page";

export interface RunPageOptions {
  /** What to call each run in an overlay; by default its file's name. */
  names?: string[];
  /** Each run's palette index in an overlay, so that the runs of one side can share a colour. */
  colors?: number[];
  /** The outcomes of thresholds, which join the verdict. */
  checks?: { text: string; passed: boolean }[];
}

/** PLACEHOLDER. The page of one run, or an overlay of several. */
export function runPage(summaries: Summary[], _options: RunPageOptions = {}): Page {
  const warnings = summaries.flatMap((summary) => summary.warnings.map(({ message }) => message));
  return { title: "weft", verdict: { tone: "neutral", text: "" }, warnings, sections: [] };
}
