import type { Summary } from "../analysis/summary";
import type { LiveRun } from "../run/observer";

/** A run that is still going is not a short one, nor one without requests. */
const PREMATURE = ["short-run", "no-requests"];

export function figuresSoFar(run: LiveRun): Summary {
  const summary = run.summary();
  // There is no verdict before the end, but what has failed already stays so.
  const checks = summary.checks.filter(
    ({ name, status }) => status === "failed" && ["audit", "verification", "drill"].includes(name),
  );
  return { ...summary, checks, warnings: summary.warnings.filter(({ code }) => !PREMATURE.includes(code)) };
}
