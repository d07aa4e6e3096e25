import { COLUMN_NAMES, keyStart, type RecordBatch, STRING_COLUMNS } from "@weft/shared/records/batch";
import type { BatchBuilder } from "@weft/shared/records/builder";
import { decodeBatch, encodeBatch } from "@weft/shared/records/codec";
import type { Note } from "@weft/shared/records/notes";
import { CsvReader } from "../run-file/csv-reader";
import { Source } from "../run-file/source";

/** How one run's times, threads, clients and stages map to the merged file's. */
export interface Placement {
  shiftMs: number;
  firstThread: number;
  clients: Map<string, string>;
  /** By stage for weft's files, and by operation for warp's. */
  stages: Map<number | string, number>;
}

const NUMBER_COLUMNS = COLUMN_NAMES.filter(
  (name) => name !== "keyEnd" && !STRING_COLUMNS.some((text) => text === name),
);

/** Reads a file row by row, with each row mapped as it will appear in the merged file. */
export class Cursor {
  private readonly source: Source;
  private readonly reader: CsvReader;
  private readonly batches: RecordBatch[] = [];
  private row = 0;
  private ended = false;

  constructor(
    path: string,
    private readonly placement: Placement,
    onNote: (note: Note) => void,
  ) {
    this.source = new Source(path);
    this.reader = new CsvReader(path, {
      note: (note) => {
        const placed = this.placedNote(note);
        if (placed) onNote(placed);
      },
      batch: (batch) => this.batches.push(this.placedBatch(decodeBatch(encodeBatch(batch)))),
    });
  }

  /** The next row's start. Infinity if `load` must be called first, or the file has ended. */
  get startNs(): number {
    return this.batches[0]?.startNs[this.row] ?? Infinity;
  }

  async load(): Promise<void> {
    while (this.batches.length === 0 && !this.ended) {
      const { done, value } = await this.source.chunks.next();
      this.ended = done === true;
      if (done) this.reader.finish(this.source.cut, this.source.damage);
      else this.reader.push(value);
    }
  }

  moveRow(builder: BatchBuilder): void {
    const from = this.batches[0]!;
    const row = builder.addRowFromBytes(from.keys, keyStart(from, this.row), from.keyEnd[this.row]!);
    for (const name of NUMBER_COLUMNS) builder.batch[name][row] = from[name][this.row]!;
    for (const name of STRING_COLUMNS) builder.batch[name][row] = builder.intern(from.strings[from[name][this.row]!]!);
    if (++this.row < from.count) return;
    this.batches.shift();
    this.row = 0;
  }

  private placedBatch(batch: RecordBatch): RecordBatch {
    const { shiftMs, firstThread, clients, stages } = this.placement;
    // The new names are added as new strings, since another column may use a client's old name.
    const renamed = batch.strings.map((text) => (clients.has(text) ? clients.get(text) : undefined));
    const indices = renamed.map((name) => (name === undefined ? 0 : batch.strings.push(name) - 1));
    for (let row = 0; row < batch.count; row++) {
      batch.startNs[row]! += shiftMs * 1e6;
      batch.thread[row]! += firstThread;
      batch.client[row] = indices[batch.client[row]!]!;
      batch.stage[row] = stages.get(batch.stage[row]!) ?? stages.get(batch.strings[batch.op[row]!]!) ?? 0;
    }
    return batch;
  }

  private placedNote(note: Note): Note | undefined {
    const { shiftMs, clients, stages } = this.placement;
    if (note.type === "run" || note.type === "window" || note.type === "received" || note.type === "end")
      return undefined;
    // The merged run's checks say how each cleanup went.
    if (note.type === "cleanup") return undefined;
    if (note.type === "warning") return { ...note, message: `${this.source.name}: ${note.message}` };
    const placed = { ...note };
    if ("atMs" in placed) placed.atMs += shiftMs;
    if ("stage" in placed) placed.stage = stages.get(placed.stage) ?? 0;
    if (placed.agent !== undefined) placed.agent = clients.get(placed.agent)!;
    return placed;
  }
}
