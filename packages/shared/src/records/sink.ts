import type { RecordBatch } from "./batch";
import type { Note } from "./notes";

/** Takes a run's notes and batches in order, live or from a file. */
export interface RunSink {
  note(note: Note): void;
  batch(batch: RecordBatch): void;
}
