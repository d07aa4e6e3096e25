import type { Summary } from "../analysis/summary";
import type { LiveRun } from "../run/observer";

/** A run that is still going is not a short one, nor one without requests. */
const PREMATURE = ["short-run", "no-requests"];

export function figuresSoFar(run: LiveRun): Summary {
  const summary = run.summary();
  return { ...summary, warnings: summary.warnings.filter(({ code }) => !PREMATURE.includes(code)) };
}
