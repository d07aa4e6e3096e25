import { createHash, randomUUID } from "node:crypto";
import { LIMITS } from "@weft/shared/plan/limits";
import { type Call, documentOf, etagOf, metadataOf, pageSizeOf } from "./call";
import { lengthOf, type Reply, S3Failure, xmlReply } from "./reply";
import { ENTRY_BYTES, type Store, type Upload } from "./store";

function uploadOf(store: Store, call: Call): Upload {
  const upload = store.bucket(call.bucket).uploads.get(call.query.get("uploadId")!);
  if (upload?.key !== call.key) throw new S3Failure(404, "NoSuchUpload", "The specified upload does not exist.");
  return upload;
}

export function CreateMultipartUpload(store: Store, call: Call): Reply {
  const { uploads } = store.bucket(call.bucket);
  const id = randomUUID();
  store.quota.add(ENTRY_BYTES);
  uploads.set(id, { key: call.key, initiated: new Date(), metadata: metadataOf(call), parts: new Map() });
  return xmlReply("InitiateMultipartUploadResult", { Bucket: call.bucket, Key: call.key, UploadId: id });
}

export function UploadPart(store: Store, call: Call): Reply {
  const { parts } = uploadOf(store, call);
  const number = Number(call.query.get("partNumber"));
  if (!Number.isInteger(number) || number < 1 || number > LIMITS.parts) {
    throw new S3Failure(400, "InvalidArgument", `A part number is from 1 to ${LIMITS.parts}.`);
  }
  const etag = etagOf(call);
  store.quota.add(call.body.length - (parts.get(number)?.body.length ?? 0));
  parts.set(number, { body: call.body, etag });
  return { status: 200, headers: { etag } };
}

export function AbortMultipartUpload(store: Store, call: Call): Reply {
  const { parts } = uploadOf(store, call);
  store.quota.add(-ENTRY_BYTES - lengthOf([...parts.values()].map(({ body }) => body)));
  store.bucket(call.bucket).uploads.delete(call.query.get("uploadId")!);
  return { status: 204 };
}

const unquoted = (etag: unknown): string => String(etag).replaceAll('"', "");

/** Unlike S3 it takes parts of any size, so that tests can be small. */
export function CompleteMultipartUpload(store: Store, call: Call): Reply {
  const upload = uploadOf(store, call);
  const { Part = [] } = documentOf<{ Part?: { PartNumber: string; ETag: string }[] }>(call, "CompleteMultipartUpload");
  if (Part.length === 0) throw new S3Failure(400, "MalformedXML", "An upload needs at least one part.");
  const digest = createHash("md5");
  const chunks = Part.map(({ PartNumber, ETag }, index) => {
    if (Number(PartNumber) <= Number(Part[index - 1]?.PartNumber)) {
      throw new S3Failure(400, "InvalidPartOrder", "The parts are not in ascending order.");
    }
    const part = upload.parts.get(Number(PartNumber));
    if (!part || unquoted(part.etag) !== unquoted(ETag)) {
      throw new S3Failure(400, "InvalidPart", "A part was not uploaded, or has another ETag.");
    }
    digest.update(unquoted(part.etag), "hex");
    return part.body;
  });
  const etag = `"${digest.digest("hex")}-${chunks.length}"`;
  AbortMultipartUpload(store, call);
  const object = { chunks, multipart: true, etag, modified: new Date(), metadata: upload.metadata };
  store.bucket(call.bucket).put(call.key, object);
  return xmlReply("CompleteMultipartUploadResult", { Bucket: call.bucket, Key: call.key, ETag: etag });
}

export function ListParts(store: Store, call: Call): Reply {
  const after = Number(call.query.get("part-number-marker"));
  const parts = [...uploadOf(store, call).parts].filter(([number]) => number > after).sort(([a], [b]) => a - b);
  const page = parts.slice(0, pageSizeOf(call, "max-parts"));
  return xmlReply("ListPartsResult", {
    IsTruncated: page.length < parts.length,
    NextPartNumberMarker: page.at(-1)?.[0],
    Part: page.map(([PartNumber, { etag, body }]) => ({ PartNumber, ETag: etag, Size: body.length })),
  });
}

export function ListMultipartUploads(store: Store, call: Call): Reply {
  const { query } = call;
  const marker = `${query.get("key-marker") ?? ""}\0${query.get("upload-id-marker") ?? "\uffff"}`;
  const uploads = [...store.bucket(call.bucket).uploads]
    .map(([id, { key, initiated }]) => ({ id, key, initiated, order: `${key}\0${id}` }))
    .filter(({ key, order }) => key.startsWith(query.get("prefix") ?? "") && order > marker)
    .sort((a, b) => (a.order < b.order ? -1 : 1));
  const page = uploads.slice(0, pageSizeOf(call, "max-uploads"));
  return xmlReply("ListMultipartUploadsResult", {
    Bucket: call.bucket,
    IsTruncated: page.length < uploads.length,
    NextKeyMarker: page.at(-1)?.key,
    NextUploadIdMarker: page.at(-1)?.id,
    Upload: page.map(({ id, key, initiated }) => ({ Key: key, UploadId: id, Initiated: initiated.toISOString() })),
  });
}
