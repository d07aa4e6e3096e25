import { Phase } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { FailureLog } from "./failures";
import type { Row } from "./row";
import type { RunNotes } from "./run-notes";
import type { Summary } from "./summary";

/** What verified reads and the audit found. No filter or warm-up hides it. */
export class Integrity {
  private readonly counts = { corruptReads: 0, objects: 0, intact: 0, lost: 0, corrupt: 0 };
  private readonly readFailures = new FailureLog();
  private readonly auditFailures = new FailureLog();

  /** Takes every audit row and every failure. */
  add(row: Row): void {
    const { counts } = this;
    const errorClass = row.text("errorClass");
    if (row.batch.phase[row.index] !== Phase.audit) {
      if (errorClass !== ErrorClass.corrupt) return;
      counts.corruptReads++;
      this.readFailures.add(errorClass, row);
      return;
    }
    // An object has one first attempt, and a success, a loss or a corruption is always its last.
    if (row.batch.attempt[row.index]! <= 1) counts.objects++;
    if (!row.failed) counts.intact++;
    else if (errorClass === ErrorClass.lost || errorClass === ErrorClass.corrupt) {
      counts[errorClass]++;
      this.auditFailures.add(errorClass, row);
    }
  }

  verification(intact: number | undefined): Summary["verification"] {
    const corrupt = this.counts.corruptReads;
    if (intact === undefined && corrupt === 0) return undefined;
    return { intact: intact ?? 0, corrupt, firstFailures: FailureLog.of([this.readFailures]) };
  }

  /** An audit that was planned and read nothing is reported too, once the run has ended. */
  audit({ uncertain, run, endMs }: RunNotes, complete: boolean): Summary["audit"] {
    const { objects, intact, lost, corrupt } = this.counts;
    const due = endMs !== undefined && run?.plan?.stages?.some(({ phase }) => phase === "audit");
    if (objects + uncertain === 0 && !due) return undefined;
    const unchecked = Math.max(0, objects - intact - lost - corrupt);
    const whole = complete && objects > 0 && unchecked === 0;
    const verdict = lost + corrupt > 0 ? "failed" : whole ? "passed" : "inconclusive";
    const firstFailures = FailureLog.of([this.auditFailures]);
    return { verdict, objects, intact, lost, corrupt, unchecked, uncertain, firstFailures };
  }
}
