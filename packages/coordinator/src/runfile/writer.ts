import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { RunSink } from "@weft/shared/records/sink";

/** PLACEHOLDER */
export class RunFileWriter implements RunSink {
  /** Refuses an unwritable path. An existing file is replaced only once the new one has records. */
  static async create(_path: string): Promise<RunFileWriter> {
    throw new Error("not built");
  }
  /** Continues a cut or whole file after its last whole frame. */
  static async append(_path: string, _originMs: number): Promise<RunFileWriter> {
    throw new Error("not built");
  }
  note(_note: Note): void {}
  /** `receipt` lands in the same frame as the rows, so that a cut file has both or neither. */
  batch(_batch: RecordBatch, _receipt?: Note): void {}
  /** Resolves once all that was given is in the file. After a write error it rejects, and later input is dropped. */
  async flush(): Promise<void> {}
  /** Rows given but not yet in the file. */
  get pendingRows(): number {
    return 0;
  }
  /** Never rejects. A new file that got no record is removed, and an older one at that path stays. */
  async close(): Promise<{ saved: boolean; lostRows: number; error?: string }> {
    throw new Error("not built");
  }
}
