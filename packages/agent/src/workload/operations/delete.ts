import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Refusal, S3Api } from "../../s3/calls/api";
import type { Attempt } from "../../s3/http1/attempt";
import { Failure } from "../../s3/http1/failure";
import type { KeySource, ObjectRef, Outcome } from "../keys/source";
import { defineOperation, type Job, type JobSource } from "./operation";

const MAX_KEYS_PER_REQUEST = 1000;

/** How long a delete waits before it checks again for an object that was being read. */
const BUSY_WAIT_MS = 2;

class DeleteJob implements Job {
  readonly op = "DELETE";
  readonly bucket: string;
  readonly key: string;
  bytes = 0;
  objects = 1;

  constructor(
    private readonly s3: S3Api,
    private readonly keys: KeySource,
    private readonly target: ObjectRef,
  ) {
    this.bucket = target.bucket;
    this.key = target.key;
  }

  run(attempt: Attempt): Promise<unknown> {
    return this.s3.delete(attempt, this.target);
  }

  settle(outcome: Outcome): void {
    this.keys.wasDeleted(this.target, outcome);
  }
}

/** Succeeds if any key is deleted. Each key that was not deleted is then recorded as a separate failure. */
class BatchDeleteJob implements Job {
  readonly op = "DELETE";
  readonly bucket: string;
  key = "";
  bytes = 0;
  objects = 0;
  private readonly refused = new Map<ObjectRef, Failure>();

  constructor(
    private readonly s3: S3Api,
    private readonly keys: KeySource,
    private targets: ObjectRef[],
  ) {
    this.bucket = targets[0]!.bucket;
  }

  async run(attempt: Attempt): Promise<void> {
    const { targets, refused } = this;
    refused.clear();
    this.key = "";
    this.objects = targets.length;
    const requests = [...new Set(targets.map(({ bucket }) => bucket))].flatMap((bucket) => {
      const objects = targets.filter((object) => object.bucket === bucket);
      return Array.from({ length: Math.ceil(objects.length / MAX_KEYS_PER_REQUEST) }, (_, at) =>
        objects.slice(at * MAX_KEYS_PER_REQUEST, (at + 1) * MAX_KEYS_PER_REQUEST),
      );
    });
    for (const [at, objects] of requests.entries()) {
      try {
        this.noteRefusals(objects, await this.s3.deleteMany(attempt, objects[0]!.bucket, objects));
      } catch (failure) {
        if (at === 0 || !(failure instanceof Failure)) throw failure;
        for (const object of requests.slice(at).flat()) refused.set(object, failure);
        break;
      }
    }
    if (refused.size < targets.length) {
      this.objects -= refused.size;
      return;
    }
    this.key = targets[0]!.key;
    throw refused.get(targets[0]!);
  }

  takeRefusals(): Refusal[] {
    const { refused } = this;
    if (refused.size === 0) return [];
    for (const object of this.targets) if (!refused.has(object)) this.keys.wasDeleted(object, "done");
    this.targets = [...refused.keys()];
    return [...refused].map(([{ key, versionId }, failure]) => ({ key, versionId, failure }));
  }

  settle(outcome: Outcome): void {
    for (const object of this.targets) this.keys.wasDeleted(object, outcome);
  }

  private noteRefusals(objects: ObjectRef[], refusals: Refusal[]): void {
    for (const { key, versionId, failure } of refusals) {
      const meant = objects.filter(
        (object) => object.key === key && (!versionId || (object.versionId ?? versionId) === versionId),
      );
      // If an error names no key of the request, the outcome of every key is unknown.
      if (meant.length === 0) throw failure;
      for (const object of meant) this.refused.set(object, failure);
    }
  }
}

export default defineOperation({
  options: z.strictObject({ batch: z.int().min(0).max(100_000).default(0) }),
  records: () => ({ DELETE: "no bytes" }),
  effect: "deletes",
  core: true,
  create(context, { batch }) {
    const keys = context.keys();
    const isFed = context.group.operations.length > 1;
    const next: JobSource = (worker) => {
      const targets: ObjectRef[] = [];
      while (targets.length < Math.max(1, batch)) {
        const object = keys.toDelete(worker);
        if (!object) break;
        targets.push(object);
      }
      if (targets.length > 0)
        return batch > 0 ? new BatchDeleteJob(context.s3, keys, targets) : new DeleteJob(context.s3, keys, targets[0]!);
      // Another group is still reading the last objects.
      return !isFed && keys.hasBusyObjects?.() ? sleep(BUSY_WAIT_MS, worker).then(next) : undefined;
    };
    return next;
  },
});
