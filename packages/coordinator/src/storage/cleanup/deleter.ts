import { DeleteObjectCommand, DeleteObjectsCommand, HeadObjectCommand } from "@aws-sdk/client-s3";
import { inParallel } from "../client/parallel";
import type { Storage } from "../client/storage";
import { StorageError, unless } from "../client/storage-error";

const PARALLEL_REQUESTS = 4;
const KEYS_PER_DELETE = 250;
/** The time-out multiplier for a batch of deletes, which takes a server much longer than a listing. */
const DELETE_TIMEOUT_FACTOR = 5;
/** XML cannot carry these characters, and some parsers trim whitespace. Either would make a key name another object. */
const UNSAFE_IN_XML = /[\p{Cc}\u2028\ufffe\uffff]|^\s|\s$/u;
/** The statuses with which servers that lack DeleteObjects answer it. */
const NO_BATCHES = [400, 403, 405, 501];

export interface Deletable {
  key: string;
  versionId?: string | undefined;
}

/** Sends one bucket's deletes, in batches if the server supports them. `Sweeper` decides what to delete. */
export class Deleter {
  /** The last key that a batch left in place, and the server's reason. */
  refusal?: { key: string; code: string };
  /** The credentials are not allowed to look up an object's version. */
  isHeadDenied = false;
  private canBatch = true;

  constructor(
    private readonly storage: Storage,
    private readonly bucket: string,
    /** S3 refuses this on a bucket with no object lock. */
    private readonly bypassGovernance: true | undefined,
  ) {}

  async delete(entries: Deletable[], onDeleted: (count: number) => void): Promise<void> {
    const plain = entries.filter(({ key }) => !UNSAFE_IN_XML.test(key));
    const batches = Array.from({ length: Math.ceil(plain.length / KEYS_PER_DELETE) }, (_, index) =>
      plain.slice(index * KEYS_PER_DELETE, (index + 1) * KEYS_PER_DELETE),
    );
    await inParallel(batches, PARALLEL_REQUESTS, (batch) => this.deleteBatch(batch, onDeleted));
    await this.deleteEach(
      entries.filter(({ key }) => UNSAFE_IN_XML.test(key)),
      onDeleted,
    );
  }

  /** In a versioned bucket a delete by name would only add a marker, so this asks for each version's id. */
  async deleteVersionsOf(keys: string[], onDeleted: (count: number) => void): Promise<void> {
    await inParallel(keys, PARALLEL_REQUESTS, async (key) => {
      const deleted = new Set<string | undefined>();
      for (let found = await this.head(key); found && !deleted.has(found.versionId); found = await this.head(key)) {
        deleted.add(found.versionId);
        await this.deleteEach([found], onDeleted);
      }
    });
  }

  /** The newest version, if there is one and the credentials may look it up. */
  async head(key: string): Promise<Deletable | undefined> {
    const reply = await this.storage.send(new HeadObjectCommand({ Bucket: this.bucket, Key: key })).catch((error) => {
      this.isHeadDenied ||= error instanceof StorageError && error.status === 403;
      return unless(400, 403, 404, 405)(error);
    });
    return reply && { key, versionId: reply.VersionId };
  }

  private async deleteBatch(entries: Deletable[], onDeleted: (count: number) => void): Promise<void> {
    const command = new DeleteObjectsCommand({
      Bucket: this.bucket,
      Delete: { Objects: entries.map(({ key, versionId }) => ({ Key: key, VersionId: versionId })), Quiet: true },
      BypassGovernanceRetention: this.bypassGovernance,
    });
    const timeoutMs = this.storage.timeoutMs * DELETE_TIMEOUT_FACTOR;
    const reply = this.canBatch
      ? await this.storage.send(command, { timeoutMs }).catch(unless(...NO_BATCHES))
      : undefined;
    if (!reply) {
      this.canBatch = false;
      return this.deleteEach(entries, onDeleted);
    }
    const refusals = (reply.Errors ?? []).filter(({ Code }) => Code !== "NoSuchKey" && Code !== "NoSuchVersion");
    if (refusals[0]) this.refusal = { key: refusals[0].Key ?? "", code: `${refusals[0].Code}`.slice(0, 64) };
    onDeleted(entries.length - (reply.Errors?.length ?? 0));
  }

  private async deleteEach(entries: Deletable[], onDeleted: (count: number) => void): Promise<void> {
    await inParallel(entries, PARALLEL_REQUESTS, async ({ key, versionId }) => {
      const input = {
        Bucket: this.bucket,
        Key: key,
        VersionId: versionId,
        BypassGovernanceRetention: this.bypassGovernance,
      };
      await this.storage.send(new DeleteObjectCommand(input)).catch(unless(404));
      onDeleted(1);
    });
  }
}
