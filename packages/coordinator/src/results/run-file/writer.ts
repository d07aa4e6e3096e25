import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { UsageError, WeftError } from "@weft/shared/base/errors";
import type { RecordBatch } from "@weft/shared/records/batch";
import { encodeBatch } from "@weft/shared/records/codec";
import type { Note, RunSink } from "@weft/shared/records/notes";
import { loadZstd } from "@weft/shared/zstd/zstd";
import { OutputFile } from "../../output/output-file";
import type { RunFiles } from "../../output/run-files";
import { reasonOf } from "../../output/terminal";
import type { FrameContent } from "./frame";
import { FramePackers } from "./frame-packers";
import { FrameScanner } from "./frame-scanner";
import { HEADER_LINE, noteLine } from "./layout";
import { readRunFile } from "./reader";

/** About 1 MiB of text. */
const FRAME_ROWS = 4096;
const FRAME_INTERVAL_MS = 500;

/** Writes a run file as a series of independent zstd frames. A new file's first note must be `run`. */
export class RunFileWriter implements RunSink {
  private readonly packers = new FramePackers();
  private parts: FrameContent["parts"] = [];
  private timer?: NodeJS.Timeout;
  private rowsGiven: number;
  private rowsSealed: number;
  /** Settles when every sealed frame has been written or given up. */
  private writing: Promise<void> = Promise.resolve();
  private failure?: WeftError;
  private closing?: ReturnType<RunFileWriter["close"]>;

  private constructor(
    private readonly path: string,
    private readonly destination: OutputFile,
    private originMs: number,
    private rowsWritten: number,
  ) {
    this.rowsGiven = rowsWritten;
    this.rowsSealed = rowsWritten;
  }

  /** Refuses an unwritable path. An earlier run's files move aside only once the new one has records. */
  static async create(files: RunFiles): Promise<RunFileWriter> {
    const writer = new RunFileWriter(files.path, await files.createRows(), 0, 0);
    writer.parts.push(HEADER_LINE);
    return writer;
  }

  /** Continues a cut or whole file after its last whole frame. */
  static async append(path: string, originMs: number): Promise<RunFileWriter> {
    let rows = 0;
    let isDamaged = false;
    await readRunFile(path, {
      note: (note) => (isDamaged ||= note.type === "warning" && note.code === "damaged-file"),
      batch: ({ count }) => (rows += count),
    });
    const scanner = new FrameScanner();
    for await (const chunk of createReadStream(path)) scanner.split(chunk);
    if (isDamaged || scanner.lost || scanner.wholeBytes === 0) {
      throw new UsageError(`Cannot add to ${path}: it is uncompressed or damaged. Give the file as weft wrote it.`);
    }
    return new RunFileWriter(path, await OutputFile.resume(path, scanner.wholeBytes), originMs, rows);
  }

  note(note: Note): void {
    this.add(noteLine(note));
    if (note.type !== "run") return;
    this.originMs = note.originMs;
    // Readers accept a truncated first frame, so it must not hold rows or receipts.
    this.seal();
  }

  /** `receipt` lands in the same frame as the rows, so that a cut file has both or neither. */
  batch(batch: RecordBatch, receipt?: Note): void {
    this.rowsGiven += batch.count;
    this.add(encodeBatch(batch));
    if (receipt) this.add(noteLine(receipt));
    if (this.rowsGiven - this.rowsSealed >= FRAME_ROWS) this.seal();
  }

  /** Resolves once all that was given is in the file. After a write error it rejects, and later input is dropped. */
  async flush(): Promise<void> {
    this.seal();
    await this.writing;
    if (this.failure) throw this.failure;
  }

  /** Rows accepted but not yet in the file. 0 after a write error, so that nothing waits for them. */
  get pendingRows(): number {
    return this.failure ? 0 : this.rowsGiven - this.rowsWritten;
  }

  /** Never rejects. A new file that got no record is removed, and an older one at that path stays. */
  close(): Promise<{ saved: boolean; lostRows: number; error?: string }> {
    this.closing ??= this.flush()
      .finally(() => Promise.all([this.packers.close(), this.destination.close()]))
      .catch((error) => this.fail(error))
      .then(() => ({
        saved: this.destination.saved,
        lostRows: this.rowsGiven - this.rowsWritten,
        error: this.failure?.message,
      }));
    return this.closing;
  }

  private add(part: FrameContent["parts"][number]): void {
    if (this.failure || this.closing) return;
    this.parts.push(part);
    this.timer ??= setTimeout(() => this.seal(), FRAME_INTERVAL_MS).unref();
  }

  private seal(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const parts = this.parts.splice(0);
    if (parts.length === 0 || this.failure) return;
    const rows = this.rowsGiven - this.rowsSealed;
    const packing = this.packers.pack({ originMs: this.originMs, firstIndex: this.rowsSealed, rows, parts });
    this.rowsSealed = this.rowsGiven;
    // A failure is handled below, in frame order.
    packing.catch(() => {});
    this.writing = this.writing
      .then(async () => {
        if (this.failure) return;
        await this.destination.write(await packing);
        if (rows > 0) await this.destination.commit();
        this.rowsWritten += rows;
      })
      .catch((error) => this.fail(error));
  }

  private fail(error: unknown): void {
    this.failure ??= new WeftError("write-failed", `Cannot write ${this.path}: ${reasonOf(error)}.`);
  }
}

/** Adds a note to a run file that has just been closed. A pipe or a device cannot be appended to. */
export async function appendNote(path: string, note: Note): Promise<void> {
  try {
    const found = await stat(path);
    if (!found.isFile()) return;
    const destination = await OutputFile.resume(path, found.size);
    const frame = (await loadZstd()).compressFrame(Buffer.from(noteLine(note)), 1);
    await destination.write(frame).finally(() => destination.close());
  } catch (error) {
    throw new WeftError("write-failed", `Cannot add the ${note.type} note to ${path}: ${reasonOf(error)}.`);
  }
}
