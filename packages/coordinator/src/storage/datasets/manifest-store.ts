import { GetObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { messageOf, WeftError } from "@weft/shared/base/errors";
import type { Target } from "@weft/shared/plan/target";
import { namedScope } from "../cleanup/scope";
import { Sweeper } from "../cleanup/sweeper";
import { type Place, withStorage } from "../client/preflight";
import type { Storage } from "../client/storage";
import { unless } from "../client/storage-error";
import { type Manifest, manifestKey, parseManifest } from "./manifest";

/** Ten times the largest manifest that weft writes. A longer object is truncated here, and so fails to parse. */
const MAX_MANIFEST_BYTES = 2 ** 20;

/** Where one data set's manifest lives. */
export class ManifestStore {
  readonly place: Place;

  constructor(
    readonly storage: Storage,
    readonly bucket: string,
    readonly name: string,
  ) {
    this.place = { bucket, prefix: manifestKey(name) };
  }

  async read(): Promise<Manifest | undefined> {
    const Key = manifestKey(this.name);
    const where = `${this.bucket}/${Key}`;
    const command = new GetObjectCommand({ Bucket: this.bucket, Key, Range: `bytes=0-${MAX_MANIFEST_BYTES - 1}` });
    const reply = await this.storage.send(command).catch(unless(404));
    if (!reply) return undefined;
    const text = await reply.Body!.transformToString().catch((error) => {
      throw new WeftError("manifest", `Could not read ${where} to its end (${messageOf(error)}). Try again.`);
    });
    return parseManifest(text, where);
  }

  async require(): Promise<Manifest> {
    const manifest = await this.read();
    if (manifest) return manifest;
    throw new WeftError(
      "no-dataset",
      `The bucket "${this.bucket}" has no data set "${this.name}". Check --bucket; weft fill --dataset ${this.name} writes one.`,
    );
  }

  /** Fails if another fill has taken the name, as far as the server can tell, instead of orphaning any objects. */
  async create(manifest: Manifest): Promise<void> {
    // Check again: set-up has run since the first check, and not every server honours conditional writes.
    await this.requireNoRival(manifest);
    const isWritten = await this.put(manifest, "*").catch((error) => {
      if (error.status === 409 || error.status === 412) return true;
      return unless(400, 501)(error);
    });
    if (!isWritten) await this.write(manifest);
    await this.requireNoRival(manifest);
  }

  /** Like `write`, unless another data set has taken the name in the meantime. */
  async update(manifest: Manifest): Promise<void> {
    await this.requireNoRival(manifest);
    await this.write(manifest);
  }

  async remove(): Promise<void> {
    const key = manifestKey(this.name);
    const sweeper = await Sweeper.open(this.storage, this.bucket, [namedScope(key)]);
    await sweeper.removeListed();
    await sweeper.removeUnlisted([{ key }], () => {});
  }

  private async requireNoRival({ id }: Manifest): Promise<void> {
    if (((await this.read())?.id ?? id) === id) return;
    throw new WeftError("dataset-taken", `Another weft fill has just started "${this.name}". Use another name.`);
  }

  async write(manifest: Manifest): Promise<void> {
    await this.put(manifest);
  }

  private put(manifest: Manifest, IfNoneMatch?: string): Promise<unknown> {
    const object = { Bucket: this.bucket, Key: manifestKey(this.name), ContentType: "application/json" };
    return this.storage.send(new PutObjectCommand({ ...object, Body: `${JSON.stringify(manifest)}\n`, IfNoneMatch }));
  }
}

export const withManifestStore = <Result>(
  target: Target,
  bucket: string,
  name: string,
  work: (store: ManifestStore) => Promise<Result>,
): Promise<Result> =>
  withStorage(target, { bucket, prefix: manifestKey(name) }, (storage) =>
    work(new ManifestStore(storage, bucket, name)),
  );
