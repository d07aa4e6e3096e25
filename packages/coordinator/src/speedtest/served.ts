import { Phase, type RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { OperationSummary } from "../analysis/summary";
import type { RunObserver } from "../run/observer";

/**
 * A report credits a request in flight at the deadline for the part of its time that has passed. If it spent that time
 * in the server's queue, the credit is for work not yet done. It grows with concurrency, so a climb would take it for a
 * gain at every step. This holds a step to what the server is known to have finished.
 */
export class ServedRate implements RunObserver {
  private deadlineNs?: number;
  private finishedInTime = 0;

  constructor(private readonly durationMs: number) {}

  note(note: Note): void {
    if (note.type === "window") this.deadlineNs = (note.startMs + this.durationMs) * 1e6;
  }

  batch({ count, phase, errorClass, startNs, durationNs }: RecordBatch): void {
    for (let row = 0; row < count; row++) {
      const succeeded = phase[row] === Phase.measured && errorClass[row] === 0;
      if (succeeded && startNs[row]! + durationNs[row]! <= this.deadlineNs!) this.finishedInTime++;
    }
  }

  /** The part of the report's rates that stands, from 0 to 1. */
  shareOf({ objects, objectsPerSec, window, span = window }: OperationSummary): number {
    // The first falls short when many transfers are half done at the deadline, the second when one request straggles.
    const perMs = Math.max(this.finishedInTime / this.durationMs, objects / (span.endMs - window.startMs));
    return objectsPerSec > 0 ? Math.min(1, (1000 * perMs) / objectsPerSec) : 0;
  }
}
