import { Exit, type ExitStatus } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { type Summary, successesOf } from "./summary";

/** Filling a data set, for one, is meant to measure nothing. */
export const onlyPrepares = (plan: Partial<Plan> | undefined): boolean =>
  plan?.stages?.every(({ phase, groups }) => phase !== "measured" || groups?.length === 0) ?? false;

/** What the records themselves say of a run, before any threshold. */
export function exitStatusOf({ verification, audit, complete, total, prepare, run, works }: Summary): ExitStatus {
  if (verification?.corrupt || audit?.lost || audit?.corrupt) return Exit.checkFailed;
  const judged = prepare && onlyPrepares(run?.plan) ? prepare : total;
  if (complete && successesOf(judged) === 0) return Exit.couldNotRun;
  if (works?.some(({ status }) => status === "failed")) return Exit.checkFailed;
  return complete ? Exit.done : Exit.partial;
}

const RISING_SEVERITY: ExitStatus[] = [Exit.done, Exit.couldNotRun, Exit.partial, Exit.checkFailed, Exit.usage];

export const worstStatus = (statuses: ExitStatus[]): ExitStatus =>
  RISING_SEVERITY.findLast((status) => statuses.includes(status)) ?? Exit.done;
