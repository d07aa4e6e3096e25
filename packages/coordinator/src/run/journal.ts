import { type Cancel, type Clock, systemClock } from "@weft/shared/base/clock";
import { formatCount } from "@weft/shared/base/format";
import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note, RunSink } from "@weft/shared/records/notes";
import { secrets } from "../output/secrets";
import type { RunFileWriter } from "../results/run-file/writer";

/** Each flush seals a frame of the file, so a few a second are enough. */
const FLUSH_INTERVAL_MS = 250;

interface JournalOptions {
  clock?: Clock;
  onWriteError?(error: unknown): void;
  /** A sink threw. It gets nothing more, and the others go on. */
  onSinkError(error: unknown): void;
}

/** Gives the same notes and batches to the run file and to every other sink, and tells when they are on disk. */
export class Journal implements RunSink {
  private waiting = new Set<() => () => void>();
  private cancelFlush?: Cancel;
  private failed = false;

  constructor(
    private writer: RunFileWriter | undefined,
    private sinks: Partial<RunSink>[],
    private readonly options: JournalOptions,
  ) {}

  note(given: Note): void {
    const note = "message" in given ? { ...given, message: secrets.own(given.message) } : given;
    this.writer?.note(note);
    this.tell((sink) => sink.note?.(note));
  }

  batch(batch: RecordBatch, receipt?: Note): void {
    this.writer?.batch(batch, receipt);
    this.tell((sink) => sink.batch?.(batch));
  }

  /** A note for the file alone. */
  receipt(note: Note): void {
    this.writer?.note(note);
  }

  /** Calls `mark` just before the next flush, and calls the function that `mark` returns after that flush. */
  atNextFlush(mark: () => () => void, urgent: boolean): void {
    this.waiting.add(mark);
    if (urgent) void this.flush();
    else this.cancelFlush ??= (this.options.clock ?? systemClock).after(FLUSH_INTERVAL_MS, () => this.flush());
  }

  /** Closes the file and returns whether it was saved. Any lost rows are reported to the other sinks as a warning. */
  async close(): Promise<boolean> {
    this.cancelFlush?.();
    const { writer } = this;
    this.writer = undefined;
    if (!writer) return false;
    const { saved, lostRows, error } = await writer.close();
    if (error) {
      const lack = saved ? `The file lacks the last ${formatCount(lostRows)} records` : "No record was saved";
      const message = `${error} ${lack}, though this report counts them all.`;
      this.note({ type: "warning", code: "file-incomplete", message, partial: true });
    }
    return saved;
  }

  private tell(give: (sink: Partial<RunSink>) => void): void {
    for (const sink of this.sinks) {
      try {
        give(sink);
      } catch (error) {
        this.sinks = this.sinks.filter((other) => other !== sink);
        this.options.onSinkError(error);
      }
    }
  }

  private async flush(): Promise<void> {
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    const marks = this.waiting;
    this.waiting = new Set();
    const confirmations = [...marks].map((mark) => mark());
    // Records go on flowing after the disk has filled, since the report still needs them.
    await this.writer?.flush().catch((error) => {
      if (!this.failed) this.options.onWriteError?.(error);
      this.failed = true;
    });
    for (const confirm of confirmations) confirm();
  }
}
