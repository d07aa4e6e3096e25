import { Exit, type ExitStatus } from "@weft/shared/errors";
import type { Summary } from "./summary";

/** What the records themselves say of a run, before any threshold. */
export function exitStatusOf({ verification, audit, complete, total, prepare }: Summary): ExitStatus {
  if (verification?.corrupt || audit?.lost || audit?.corrupt) return Exit.checkFailed;
  if (!complete) return Exit.partial;
  const judged = total.requests === 0 && prepare && !total.unmade ? prepare : total;
  return judged.requests > judged.errors ? Exit.done : Exit.couldNotRun;
}

const RISING_SEVERITY: ExitStatus[] = [Exit.done, Exit.couldNotRun, Exit.partial, Exit.checkFailed, Exit.usage];

export const worstStatus = (statuses: ExitStatus[]): ExitStatus =>
  RISING_SEVERITY.findLast((status) => statuses.includes(status)) ?? Exit.done;
