import { AbortMultipartUploadCommand, DeleteObjectCommand, DeleteObjectsCommand } from "@aws-sdk/client-s3";
import { WeftError } from "@weft/shared/errors";
import { type Endpoint, endpointLabel } from "@weft/shared/plan/target";
import { printable } from "@weft/shared/text";
import { printNotice } from "../cli/notice";
import { hasObjectLock, versioningOf } from "./bucket-state";
import { type Entry, listPages, listUploads, type Page } from "./listing";
import { inParallel } from "./parallel";
import type { Scope } from "./scope";
import type { Storage } from "./storage";
import { StorageError, UNAVAILABLE, unless } from "./storage-error";

const PARALLEL_PREFIXES = 16;
const PARALLEL_REQUESTS = 4;
const KEYS_PER_DELETE = 250;
/** Up to this many pages, one listing of the root is quicker than one of each prefix. */
const ROOT_PAGES = 8;
const ROOT_FOREIGN_ENTRIES = 1000;
/** A pass follows any that found something, to catch late writes and passing refusals. */
const MAX_PASSES = 5;
/** A batch of deletes takes a server much longer than a listing does. */
const DELETE_PATIENCE = 5;
/** XML loses these, and some parsers trim a key's ends, which would name another object. */
const UNSAFE_IN_XML = /[\p{Cc}\u2028\ufffe\uffff]|^\s|\s$/u;

/** Removes objects, versions, markers and open uploads from one bucket, holding two pages per listing at most. */
export class Sweeper {
  private versions = false;
  /** S3 refuses this on a bucket with no object lock. */
  private bypassGovernance: true | undefined;
  private canBatch = true;
  private lastRefusal = "it is still listed after it was deleted";

  private constructor(
    private readonly storage: Storage,
    private readonly bucket: string,
    private readonly onRemoved: (count: number) => void,
  ) {}

  static async open(storage: Storage, bucket: string, onRemoved: (count: number) => void = () => {}): Promise<Sweeper> {
    const sweeper = new Sweeper(storage, bucket, onRemoved);
    sweeper.versions = (await versioningOf(storage, bucket)) !== "off";
    if (sweeper.versions && (await hasObjectLock(storage, bucket))) sweeper.bypassGovernance = true;
    return sweeper;
  }

  /** Lists versions where the bucket may have them and the server and the keys allow it. */
  async *pages(prefix: string): AsyncGenerator<Page> {
    const { storage, bucket, versions } = this;
    try {
      yield* listPages(storage, { bucket, prefix, versions });
    } catch (error) {
      if (!versions || (await versioningOf(storage, bucket)) !== "unknown") throw error;
      unless(...UNAVAILABLE)(error);
      this.versions = false;
      yield* listPages(storage, { bucket, prefix });
    }
  }

  /** Throws if something that the scope covers is left. */
  async removeObjects(scope: Scope): Promise<void> {
    if (scope.prefixes.length > 1 && (await this.drain(scope.root, scope, true))) return;
    const failures: unknown[] = [];
    await inParallel(scope.prefixes, PARALLEL_PREFIXES, (prefix) =>
      this.drain(prefix, scope, false).catch((error) => {
        // One locked object must not keep the other prefixes from being emptied.
        if (error instanceof StorageError) throw error;
        failures.push(error);
      }),
    );
    if (failures.length > 0) throw failures[0];
  }

  /** Asks every endpoint that answers, since a MinIO node lists only the uploads that were started through it. */
  async abortUploads(scopes: Scope[], onUnasked: (endpoint: Endpoint) => void): Promise<void> {
    const { storage, bucket } = this;
    const abortOn = async (endpoint: Endpoint): Promise<void> => {
      for await (const uploads of listUploads(storage, bucket, endpoint)) {
        const covered = uploads.filter(
          (upload) => !aborted.has(upload.uploadId) && scopes.some((scope) => scope.covers(upload)),
        );
        for (const { uploadId } of covered) aborted.add(uploadId);
        await inParallel(covered, PARALLEL_PREFIXES, async ({ key, uploadId }) => {
          const abort = new AbortMultipartUploadCommand({ Bucket: bucket, Key: key, UploadId: uploadId });
          if (await storage.send(abort).catch(unless(404))) this.onRemoved(1);
        });
      }
    };
    const aborted = new Set<string>();
    const { endpoints } = storage.target;
    await inParallel(endpoints, PARALLEL_PREFIXES, (endpoint) =>
      abortOn(endpoint).catch((error) => {
        const isListing = error instanceof StorageError && error.operation === "ListMultipartUploads";
        const isOneHost = endpoints.length > 1 && (error.status === 0 || error.status >= 500);
        if (!isListing || !(isOneHost || UNAVAILABLE.includes(error.status))) throw error;
        if (isOneHost && !UNAVAILABLE.includes(error.status)) onUnasked(endpoint);
      }),
    );
  }

  /** Deletes until a listing shows nothing covered. With `mayGiveUp`, returns false if the listing is long. */
  private async drain(prefix: string, scope: Scope, mayGiveUp: boolean): Promise<boolean> {
    for (let pass = 1; ; pass++) {
      let [pages, foreign] = [0, 0];
      let found: Entry | undefined;
      for await (const { entries, more } of this.pages(prefix)) {
        const covered = entries.filter((entry) => scope.covers(entry));
        found ??= covered[0];
        if (found && pass === MAX_PASSES) {
          const what = `"${found.key}" in the bucket "${this.bucket}"`;
          throw new WeftError("cleanup", printable(`Could not delete ${what}: ${this.lastRefusal}.`));
        }
        await this.delete(covered);
        foreign += entries.length - covered.length;
        if (mayGiveUp && more && (++pages >= ROOT_PAGES || foreign >= ROOT_FOREIGN_ENTRIES)) return false;
      }
      if (!found) return true;
    }
  }

  private async delete(entries: Entry[]): Promise<void> {
    const plain = entries.filter(({ key }) => !UNSAFE_IN_XML.test(key));
    const batches = Array.from({ length: Math.ceil(plain.length / KEYS_PER_DELETE) }, (_, index) =>
      plain.slice(index * KEYS_PER_DELETE, (index + 1) * KEYS_PER_DELETE),
    );
    await inParallel(batches, PARALLEL_REQUESTS, (batch) => this.deleteBatch(batch));
    await this.deleteEach(entries.filter(({ key }) => UNSAFE_IN_XML.test(key)));
  }

  private async deleteBatch(entries: Entry[]): Promise<void> {
    const command = new DeleteObjectsCommand({
      Bucket: this.bucket,
      Delete: { Objects: entries.map(({ key, versionId }) => ({ Key: key, VersionId: versionId })), Quiet: true },
      BypassGovernanceRetention: this.bypassGovernance,
    });
    const timeoutMs = this.storage.timeoutMs * DELETE_PATIENCE;
    const reply = this.canBatch ? await this.storage.send(command, { timeoutMs }).catch(unless(405, 501)) : undefined;
    if (!reply) {
      this.canBatch = false;
      return this.deleteEach(entries);
    }
    const { Errors: refusals = [] } = reply;
    if (refusals[0]) this.lastRefusal = `the server answered ${refusals[0].Code?.slice(0, 64)}`;
    this.onRemoved(entries.length - refusals.length);
  }

  private async deleteEach(entries: Entry[]): Promise<void> {
    await inParallel(entries, PARALLEL_REQUESTS, async ({ key, versionId }) => {
      const input = {
        Bucket: this.bucket,
        Key: key,
        VersionId: versionId,
        BypassGovernanceRetention: this.bypassGovernance,
      };
      await this.storage.send(new DeleteObjectCommand(input)).catch(unless(404));
      this.onRemoved(1);
    });
  }
}

const PARALLEL_BUCKETS = 4;

/** Removes what the scopes cover, and returns how many objects, versions and uploads that was. A missing bucket holds none. */
export async function sweep(
  storage: Storage,
  buckets: string[],
  scopesOf: (bucket: string) => Scope[],
  onProgress: (removed: number) => void = () => {},
): Promise<number> {
  let removed = 0;
  const unasked = new Set<string>();
  const sweepBucket = async (bucket: string): Promise<void> => {
    const sweeper = await Sweeper.open(storage, bucket, (count) => {
      removed += count;
      onProgress(removed);
    });
    const scopes = scopesOf(bucket);
    await sweeper.abortUploads(scopes, (endpoint) =>
      unasked.add(endpointLabel(endpoint, storage.target.tls !== undefined)),
    );
    for (const scope of scopes) await sweeper.removeObjects(scope);
  };
  await inParallel(buckets, PARALLEL_BUCKETS, (bucket) =>
    sweepBucket(bucket).catch((error) => {
      if (error.code !== "no-bucket") throw error;
    }),
  );
  if (unasked.size > 0) {
    printNotice(
      `Could not ask ${[...unasked].join(", ")} for open multipart uploads, so some may be left. Once every host is back, weft cleanup removes them.`,
    );
  }
  return removed;
}
