import type { Writable } from "node:stream";
import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { RunObserver } from "../run/observer";
import { RowFormatter } from "../runfile/row-formatter";

/** `--stdout`: the run file's rows as they arrive. */
export class RowStream implements RunObserver {
  private formatter?: RowFormatter;
  private rows = 0;

  constructor(private readonly out: Writable) {}

  note(note: Note): void {
    if (note.type === "run") this.formatter = new RowFormatter(note.originMs);
  }

  batch(batch: RecordBatch): void {
    if (!this.formatter) return;
    this.formatter.addRows(batch, this.rows);
    this.rows += batch.count;
    this.out.write(Buffer.from(this.formatter.take()));
  }
}
