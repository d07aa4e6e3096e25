import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { LiveRun, RunObserver } from "../run/observer";
import type { Threshold } from "./threshold";

export const ABORTED = "aborted";

export class AbortObserver implements RunObserver {
  constructor(readonly conditions: Threshold[]) {}
  start(_run: LiveRun): void {}
  note(_note: Note): void {}
  batch(_batch: RecordBatch): void {}
}
