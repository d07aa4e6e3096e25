import { lengthOf, S3Failure } from "./reply";

export interface StoredObject {
  /** An object's parts, or the pieces that were appended. */
  chunks: Buffer[];
  multipart: boolean;
  etag: string;
  modified: Date;
  /** The headers that a read gives back. */
  metadata: Record<string, string>;
}

export interface Upload {
  key: string;
  initiated: Date;
  metadata: Record<string, string>;
  parts: Map<number, { body: Buffer; etag: string }>;
}

/** Counts the bytes held against the cap. */
export class Quota {
  usedBytes = 0;
  constructor(readonly maxBytes: number) {}

  /** Throws, changing nothing, if growing by `bytes` would pass the cap. */
  add(bytes: number): void {
    if (this.usedBytes + bytes > this.maxBytes) {
      throw new S3Failure(507, "InsufficientStorage", `The embedded server holds at most ${this.maxBytes} bytes.`);
    }
    this.usedBytes += bytes;
  }
}

/** An entry's approximate memory overhead, so that empty objects also count toward the cap. */
export const ENTRY_BYTES = 512;
const costOf = (object?: StoredObject): number => (object ? ENTRY_BYTES + lengthOf(object.chunks) : 0);

export class Bucket {
  readonly created = new Date();
  readonly objects = new Map<string, StoredObject>();
  readonly uploads = new Map<string, Upload>();
  readonly sortedKeys: string[] = [];

  constructor(readonly quota: Quota) {}

  /** The index in `sortedKeys` of the first key that is not below this one. */
  position(key: string): number {
    let [low, high] = [0, this.sortedKeys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.sortedKeys[middle]! < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  get(key: string): StoredObject {
    const object = this.objects.get(key);
    if (!object) throw new S3Failure(404, "NoSuchKey", "The specified key does not exist.");
    return object;
  }

  put(key: string, object: StoredObject): void {
    const old = this.objects.get(key);
    this.quota.add(costOf(object) - costOf(old));
    if (!old) this.sortedKeys.splice(this.position(key), 0, key);
    this.objects.set(key, object);
  }

  delete(key: string): void {
    this.quota.add(-costOf(this.objects.get(key)));
    if (this.objects.delete(key)) this.sortedKeys.splice(this.position(key), 1);
  }
}

/** Everything that the embedded server holds. */
export class Store {
  readonly buckets = new Map<string, Bucket>();
  readonly quota: Quota;

  constructor(maxBytes: number = 2 ** 30) {
    this.quota = new Quota(maxBytes);
  }

  /** An existing bucket is left as it is. */
  create(name: string): void {
    if (this.buckets.has(name)) return;
    this.quota.add(ENTRY_BYTES);
    this.buckets.set(name, new Bucket(this.quota));
  }

  bucket(name: string): Bucket {
    const bucket = this.buckets.get(name);
    if (!bucket) throw new S3Failure(404, "NoSuchBucket", "The specified bucket does not exist.");
    return bucket;
  }
}
