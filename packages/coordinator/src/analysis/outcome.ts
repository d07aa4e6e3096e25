import { Exit, type ExitStatus } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import type { Summary } from "./summary";

/** Filling a data set, for one, is meant to measure nothing. */
export const onlyPrepares = (plan: Partial<Plan> | undefined): boolean =>
  plan?.stages?.every(({ phase, groups }) => phase !== "measured" || groups?.length === 0) ?? false;

/** What the records themselves say of a run, before any threshold. */
export function exitStatusOf({ verification, audit, complete, total, prepare, run }: Summary): ExitStatus {
  if (verification?.corrupt || audit?.lost || audit?.corrupt) return Exit.checkFailed;
  if (!complete) return Exit.partial;
  const judged = prepare && onlyPrepares(run?.plan) ? prepare : total;
  return judged.requests > judged.errors ? Exit.done : Exit.couldNotRun;
}

const RISING_SEVERITY: ExitStatus[] = [Exit.done, Exit.couldNotRun, Exit.partial, Exit.checkFailed, Exit.usage];

export const worstStatus = (statuses: ExitStatus[]): ExitStatus =>
  RISING_SEVERITY.findLast((status) => statuses.includes(status)) ?? Exit.done;
