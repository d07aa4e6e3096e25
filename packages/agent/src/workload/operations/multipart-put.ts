import { LIMITS } from "@weft/shared/plan/limits";
import { sizeAt } from "@weft/shared/plan/object-sizes";
import * as z from "zod";
import { sliceOf } from "../../payload/content";
import type { Part, Upload } from "../../s3/calls/api";
import type { Attempt } from "../../s3/http1/attempt";
import { contentOf, type ObjectRef, type Outcome } from "../keys/source";
import { defineOperation, type Job, type OperationContext } from "./operation";

/** One worker's upload, which its lanes share: one creates it, all send parts, and the last to finish completes it. */
class SharedUpload {
  private object!: ObjectRef;
  private upload: Upload | undefined;
  private parts: Part[] = [];
  private partsBegun = 0;
  private inFlight = 0;
  private failed = false;
  private waiting: (() => void)[] = [];

  constructor(
    private readonly context: OperationContext,
    private readonly worker: number,
    private readonly partCount: number,
  ) {}

  async next(): Promise<Job | undefined> {
    for (;;) {
      if (this.upload && !this.failed && this.partsBegun < this.partCount)
        return this.part(this.upload, this.partsBegun++);
      if (this.inFlight === 0) return this.upload && !this.failed ? this.complete(this.upload) : this.create();
      await new Promise<void>((wake) => this.waiting.push(wake));
    }
  }

  private create(): Job | undefined {
    const keys = this.context.keys();
    const object = keys.toWrite(this.worker);
    if (!object) return undefined;
    // Nothing reads these objects, so the ledger need not track their real outcome.
    keys.wasWritten(object, "done");
    Object.assign(this, { object, upload: undefined, parts: [], partsBegun: 0, failed: false });
    return this.job("CREATEUPLOAD", 0, async (attempt) => {
      this.upload = await this.context.log.starting(this.context.s3.createUpload(attempt, object));
    });
  }

  private part(upload: Upload, index: number): Job {
    const { s3, set, random } = this.context;
    const bytes = sizeAt(set.sizes, random());
    const content = sliceOf(contentOf(this.object, set.content), index * bytes, bytes);
    return this.job("PUTPART", bytes, async (attempt) => {
      this.parts[index] = await s3.uploadPart(attempt, upload, index + 1, content);
    });
  }

  private complete(upload: Upload): Job {
    this.upload = undefined;
    const { s3, log } = this.context;
    return this.job("COMPLETEUPLOAD", 0, async (attempt) => {
      await s3.completeUpload(attempt, upload, this.parts);
      log.completed(upload);
    });
  }

  private job(op: string, bytes: number, run: (attempt: Attempt) => Promise<unknown>): Job {
    this.inFlight++;
    const settle = (outcome: Outcome): void => {
      this.inFlight--;
      if (outcome !== "done") this.failed = true;
      for (const wake of this.waiting.splice(0)) wake();
    };
    return { op, bucket: this.object.bucket, key: this.object.key, bytes, objects: 1, run, settle };
  }
}

export default defineOperation({
  options: z.strictObject({ parts: z.int().min(1).max(LIMITS.parts) }),
  records: () => ({ CREATEUPLOAD: "no bytes", PUTPART: "bytes", COMPLETEUPLOAD: "no bytes" }),
  unverifiable: true,
  effect: "writes",
  core: true,
  create(context, { parts }) {
    const { from, to } = context.placement.workers;
    const uploads = Array.from({ length: to - from }, (_, at) => new SharedUpload(context, from + at, parts));
    return (worker) => uploads[worker - from]!.next();
  },
});
