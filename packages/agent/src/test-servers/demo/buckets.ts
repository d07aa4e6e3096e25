import { type Call, pageSizeOf } from "./call";
import { lengthOf, type Reply, S3Failure, xmlReply } from "./reply";
import { type Bucket, ENTRY_BYTES, type Store } from "./store";

export function ListBuckets(store: Store): Reply {
  const buckets = [...store.buckets].map(([Name, { created }]) => ({ Name, CreationDate: created.toISOString() }));
  return xmlReply("ListAllMyBucketsResult", { Buckets: { Bucket: buckets } });
}

export function CreateBucket(store: Store, { bucket }: Call): Reply {
  if (store.buckets.has(bucket)) throw new S3Failure(409, "BucketAlreadyOwnedByYou", "The bucket exists.");
  store.create(bucket);
  return { status: 200, headers: { location: `/${encodeURIComponent(bucket)}` } };
}

export function DeleteBucket(store: Store, call: Call): Reply {
  const { objects, uploads } = store.bucket(call.bucket);
  if (objects.size + uploads.size > 0) throw new S3Failure(409, "BucketNotEmpty", "The bucket is not empty.");
  store.buckets.delete(call.bucket);
  store.quota.add(-ENTRY_BYTES);
  return { status: 204 };
}

const ifBucketExists =
  (reply: Reply) =>
  (store: Store, call: Call): Reply => {
    store.bucket(call.bucket);
    return reply;
  };

export const HeadBucket = ifBucketExists({ status: 200 });
export const GetBucketLocation = ifBucketExists(xmlReply("LocationConstraint", ""));
export const GetBucketVersioning = ifBucketExists(xmlReply("VersioningConfiguration", ""));

/** The keys and common prefixes after `after`, in order. */
function* entriesOf(bucket: Bucket, prefix: string, delimiter: string, after: string): Generator<string> {
  const { sortedKeys } = bucket;
  let at = bucket.position(after > prefix ? after : prefix);
  while (sortedKeys[at]?.startsWith(prefix)) {
    const key = sortedKeys[at]!;
    const cut = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
    const entry = cut < 0 ? key : key.slice(0, cut + delimiter.length);
    if (entry > after) yield entry;
    at = cut < 0 ? at + 1 : Math.max(at + 1, bucket.position(`${entry}\uffff`));
  }
}

function listPage(store: Store, call: Call, after: string): { fields: object; count: number; next?: string } {
  const bucket = store.bucket(call.bucket);
  const [prefix, delimiter] = [call.query.get("prefix") ?? "", call.query.get("delimiter") ?? ""];
  const encoding = call.query.get("encoding-type") ?? undefined;
  const encode = (text: string): string => (encoding ? encodeURIComponent(text).replaceAll("%2F", "/") : text);
  const maxKeys = pageSizeOf(call, "max-keys");
  const page: string[] = [];
  let next: string | undefined;
  for (const entry of entriesOf(bucket, prefix, delimiter, after)) {
    if (page.length === maxKeys) {
      next = page.at(-1);
      break;
    }
    page.push(entry);
  }
  const isFolder = (entry: string): boolean => delimiter !== "" && entry.includes(delimiter, prefix.length);
  const describe = (key: string): object => {
    const { modified, etag, chunks } = bucket.get(key);
    return { Key: encode(key), LastModified: modified.toISOString(), ETag: etag, Size: lengthOf(chunks) };
  };
  const fields = {
    Name: call.bucket,
    Prefix: encode(prefix),
    MaxKeys: maxKeys,
    EncodingType: encoding,
    IsTruncated: next !== undefined,
    Contents: page.filter((entry) => !isFolder(entry)).map(describe),
    CommonPrefixes: page.filter(isFolder).map((entry) => ({ Prefix: encode(entry) })),
  };
  return { fields, count: page.length, next };
}

export function ListObjectsV2(store: Store, call: Call): Reply {
  const token = call.query.get("continuation-token");
  const after = token ? Buffer.from(token, "base64url").toString() : (call.query.get("start-after") ?? "");
  const { fields, count, next } = listPage(store, call, after);
  const NextContinuationToken = next && Buffer.from(next).toString("base64url");
  return xmlReply("ListBucketResult", { KeyCount: count, NextContinuationToken, ...fields });
}

export function ListObjects(store: Store, call: Call): Reply {
  const { fields, next } = listPage(store, call, call.query.get("marker") ?? "");
  return xmlReply("ListBucketResult", { NextMarker: next, ...fields });
}
