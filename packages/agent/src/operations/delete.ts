import * as z from "zod";
import type { KeySource, ObjectRef, Outcome } from "../keys/source";
import type { S3Api } from "../s3/api";
import type { Attempt } from "../wire/attempt";
import { defineOperation, type Job } from "./operation";

const MAX_KEYS_PER_REQUEST = 1000;

class DeleteJob implements Job {
  readonly op = "DELETE";
  readonly bucket: string;
  readonly key: string;
  bytes = 0;
  objects: number;
  private someDeleted = false;

  constructor(
    private readonly s3: S3Api,
    private readonly keys: KeySource,
    private readonly targets: ObjectRef[],
    private readonly batched: boolean,
  ) {
    this.bucket = targets[0]!.bucket;
    this.key = batched ? "" : targets[0]!.key;
    this.objects = targets.length;
  }

  run(attempt: Attempt): Promise<unknown> {
    return this.batched ? this.deleteInBatches(attempt) : this.s3.delete(attempt, this.targets[0]!);
  }

  settle(outcome: Outcome): void {
    const known = outcome === "refused" && this.someDeleted ? "uncertain" : outcome;
    for (const object of this.targets) this.keys.wasDeleted(object, known);
  }

  private async deleteInBatches(attempt: Attempt): Promise<void> {
    for (const bucket of new Set(this.targets.map((object) => object.bucket))) {
      const objects = this.targets.filter((object) => object.bucket === bucket);
      for (let at = 0; at < objects.length; at += MAX_KEYS_PER_REQUEST) {
        await this.s3.deleteMany(attempt, bucket, objects.slice(at, at + MAX_KEYS_PER_REQUEST));
        this.someDeleted = true;
      }
    }
  }
}

export default defineOperation({
  options: z.strictObject({ batch: z.int().min(0).max(100_000).default(0) }),
  effect: "deletes",
  core: true,
  create(context, { batch }) {
    const keys = context.keys();
    return (worker) => {
      const targets: ObjectRef[] = [];
      while (targets.length < Math.max(1, batch)) {
        const object = keys.toDelete(worker);
        if (!object) break;
        targets.push(object);
      }
      return targets.length > 0 ? new DeleteJob(context.s3, keys, targets, batch > 0) : undefined;
    };
  },
});
