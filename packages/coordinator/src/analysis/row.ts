import { keyAt, type RecordBatch } from "@weft/shared/records/batch";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { Sample } from "./histogram";
import type { Failure } from "./summary";

/** One record in milliseconds. A single Row is reused for all of them; NaN tells V8 from the start to expect fractions. */
export class Row {
  batch!: RecordBatch;
  index = 0;
  startMs = Number.NaN;
  endMs = Number.NaN;
  durationMs = Number.NaN;
  /** From the planned start, under an arrival rate. */
  readonly latency = new Sample();
  /** Negative where they do not apply. */
  delayMs = Number.NaN;
  readonly ttfb = new Sample();
  bytes = Number.NaN;
  objects = 0;
  failed = false;
  /** The rest is set by the row's cell. */
  measured = false;
  errorClass = "";
  /** The shares of the request's time that lie before and after the window. */
  before = Number.NaN;
  after = Number.NaN;

  load(batch: RecordBatch, index: number): void {
    const startNs = batch.startNs[index]!;
    // Another tool's clock may have stepped back during a request.
    const durationNs = Math.max(0, batch.durationNs[index]!);
    const delayNs = batch.delayNs[index]!;
    const lastByteNs = batch.lastByteNs[index]!;
    this.batch = batch;
    this.index = index;
    this.startMs = startNs / 1e6;
    this.endMs = (startNs + durationNs) / 1e6;
    this.durationMs = durationNs / 1e6;
    this.delayMs = delayNs / 1e6;
    this.latency.set((durationNs + Math.max(0, delayNs)) / 1e6);
    this.ttfb.set((lastByteNs >= 0 ? Math.max(0, durationNs - lastByteNs) : batch.firstByteNs[index]!) / 1e6);
    this.failed = batch.errorClass[index] !== 0;
    this.bytes = batch.bytes[index]!;
    this.objects = batch.objects[index]!;
  }

  /** Of a failure: it met a hole in a data set, which is no fault of the service. */
  get missing(): boolean {
    return this.text("errorClass") === ErrorClass.notInDataset;
  }

  text(column: "op" | "client" | "endpoint" | "bucket" | "errorClass" | "error" | "requestId"): string {
    return this.batch.strings[this.batch[column][this.index]!]!;
  }

  failure(): Failure {
    return {
      atMs: this.startMs,
      op: this.text("op"),
      class: this.text("errorClass"),
      message: this.text("error"),
      requestId: this.text("requestId"),
      bucket: this.text("bucket"),
      key: keyAt(this.batch, this.index),
      host: this.text("endpoint"),
      agent: this.text("client"),
    };
  }
}
