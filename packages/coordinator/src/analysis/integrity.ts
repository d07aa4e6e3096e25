import { Phase } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { FailureLog } from "./failures";
import type { Rows } from "./rows";
import type { RunNotes } from "./run-notes";
import type { Selection } from "./selection";
import type { Summary } from "./summary";

/** What verified reads and the audit found. No filter or warm-up hides it. */
export class Integrity {
  private readonly counts = { corruptReads: 0, objects: 0, intact: 0, lost: 0, corrupt: 0 };
  private readonly readFailures = new FailureLog();
  private readonly auditFailures = new FailureLog();

  add(rows: Rows, selection: Selection): void {
    const { phase } = rows.batch;
    for (let at = selection.from; at < selection.to; at++) {
      const row = selection.indices[at]!;
      if (rows.failed[row] || phase[row] === Phase.audit) this.addRow(rows, row);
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

  private addRow(rows: Rows, row: number): void {
    const { counts } = this;
    const errorClass = rows.text("errorClass", row);
    if (rows.batch.phase[row] !== Phase.audit) {
      if (errorClass !== ErrorClass.corrupt) return;
      counts.corruptReads++;
      this.readFailures.add(errorClass, rows, row);
      return;
    }
    // An object has one first attempt, and a success, a loss or a corruption is always its last.
    if (rows.batch.attempt[row]! <= 1) counts.objects++;
    if (!rows.failed[row]) counts.intact++;
    else if (errorClass === ErrorClass.lost || errorClass === ErrorClass.corrupt) {
      counts[errorClass]++;
      this.auditFailures.add(errorClass, rows, row);
    }
  }
}
