import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { RunSink } from "@weft/shared/records/sink";
import type { AnalysisOptions } from "./options";
import type { Summary } from "./summary";

/** PLACEHOLDER */
export class Aggregator implements RunSink {
  constructor(readonly options: AnalysisOptions = {}) {}
  note(_note: Note): void {}
  batch(_batch: RecordBatch): void {}
  /** May be called at any time, also mid-run. Complete only after an `end` note and no partial warning. */
  summary(_file: string): Summary {
    throw new Error("not built");
  }
}
