import { Phase } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { FailureLog } from "./failures";
import type { Row } from "./row";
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

  verification(asked: boolean): Summary["verification"] {
    const corrupt = this.counts.corruptReads;
    return asked || corrupt > 0 ? { corrupt, firstFailures: FailureLog.of([this.readFailures]) } : undefined;
  }

  audit(uncertain: number): Summary["audit"] {
    const { objects, intact, lost, corrupt } = this.counts;
    if (objects + uncertain === 0) return undefined;
    const unchecked = Math.max(0, objects - intact - lost - corrupt);
    return { objects, intact, lost, corrupt, unchecked, uncertain, firstFailures: FailureLog.of([this.auditFailures]) };
  }
}
