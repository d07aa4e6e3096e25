import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { XMLParser } from "fast-xml-parser";
import { S3Failure } from "./reply";

const CHUNK_HEAD = /^([0-9a-f]{1,8})(?:;chunk-signature=[0-9a-f]{64})?$/i;

const malformed = (): S3Failure => new S3Failure(400, "IncompleteBody", "The aws-chunked body is malformed.");

/** Splits an aws-chunked body into its payload and its trailing headers. Signatures are not checked. */
export function decodeAwsChunked(encoded: Buffer): { payload: Buffer; trailers: Record<string, string> } {
  const chunks: Buffer[] = [];
  let at = 0;
  for (;;) {
    const headEnd = encoded.indexOf("\r\n", at);
    const head = headEnd < 0 ? null : CHUNK_HEAD.exec(encoded.toString("latin1", at, Math.min(headEnd, at + 128)));
    if (!head) throw malformed();
    const size = Number.parseInt(head[1]!, 16);
    at = headEnd + 2;
    if (size === 0) break;
    if (encoded.toString("latin1", at + size, at + size + 2) !== "\r\n") throw malformed();
    chunks.push(encoded.subarray(at, at + size));
    at += size + 2;
  }
  const lines = encoded.toString("latin1", at, at + 4096).matchAll(/^([\w-]+):(.*)$/gm);
  const trailers = Object.fromEntries([...lines].map(([, name, value]) => [name!.toLowerCase(), value!.trim()]));
  return { payload: Buffer.concat(chunks), trailers };
}

/** A request in S3's terms. */
export interface Call {
  /** S3's name for it, such as `PutObject`; `Unsupported` if this server lacks it. */
  operation: string;
  method: string;
  bucket: string;
  key: string;
  query: URLSearchParams;
  /** With an aws-chunked body's trailers, once the body is read. */
  headers: Record<string, string | undefined>;
  /** The payload, without chunk framing. */
  body: Buffer;
}

/** The query parameters that select an operation, the first that is present winning. */
const SUBRESOURCES = (
  "acl attributes cors encryption legal-hold lifecycle object-lock policy retention tagging versions " +
  "location versioning delete uploads uploadId list-type"
).split(" ");

const OPERATIONS: Record<string, string> = {
  "GET /": "ListBuckets",
  "PUT /bucket": "CreateBucket",
  "HEAD /bucket": "HeadBucket",
  "DELETE /bucket": "DeleteBucket",
  "GET /bucket": "ListObjects",
  "GET /bucket?list-type": "ListObjectsV2",
  "GET /bucket?location": "GetBucketLocation",
  "GET /bucket?versioning": "GetBucketVersioning",
  "GET /bucket?uploads": "ListMultipartUploads",
  "POST /bucket?delete": "DeleteObjects",
  "PUT /key": "PutObject",
  "PUT /key copy": "CopyObject",
  "GET /key": "GetObject",
  "HEAD /key": "HeadObject",
  "DELETE /key": "DeleteObject",
  "POST /key?uploads": "CreateMultipartUpload",
  "PUT /key?uploadId": "UploadPart",
  "GET /key?uploadId": "ListParts",
  "POST /key?uploadId": "CompleteMultipartUpload",
  "DELETE /key?uploadId": "AbortMultipartUpload",
};

/** Splits `/bucket/key`. */
export function splitPath(path: string): { bucket: string; key: string } {
  try {
    const [, bucket, key] = /^\/?([^/]*)\/?(.*)$/s.exec(decodeURIComponent(path))!;
    return { bucket: bucket!, key: key! };
  } catch {
    throw new S3Failure(400, "InvalidURI", "The path is not percent-encoded UTF-8.");
  }
}

/** Reads a request's head. A Host of `BUCKET.<domain>` names the bucket; otherwise the path does. */
export function parseCall(request: IncomingMessage, domain = "localhost"): Call {
  // Not `new URL`, which would resolve the dots in a key such as `a/../b`.
  const [, path, search] = /^(?:https?:\/\/[^/]*)?([^?]*)(.*)$/s.exec(request.url!)!;
  const headers = { ...request.headers } as Call["headers"];
  const host = (headers.host ?? "").replace(/:\d+$/, "");
  const hostBucket = host.endsWith(`.${domain}`) ? `/${host.slice(0, -domain.length - 1)}` : "";
  const { bucket, key } = splitPath(hostBucket + path);
  const query = new URLSearchParams(search);
  const subresource = SUBRESOURCES.find((name) => query.has(name));
  const method = request.method!;
  const resource = `/${key ? "key" : bucket && "bucket"}${subresource ? `?${subresource}` : ""}`;
  const operation = OPERATIONS[`${method} ${resource}${headers["x-amz-copy-source"] ? " copy" : ""}`] ?? "Unsupported";
  return { operation, method, bucket, key, query, headers, body: Buffer.alloc(0) };
}

/** Fills in `call.body`. A body over `maxBytes` is read to its end and dropped, so that the client gets its error. */
export async function readBody(request: IncomingMessage, call: Call, maxBytes: number): Promise<void> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
  }
  if (bytes > maxBytes) throw new S3Failure(400, "EntityTooLarge", `A body may have at most ${maxBytes} bytes.`);
  call.body = Buffer.concat(chunks);
  if (!call.headers["x-amz-content-sha256"]?.startsWith("STREAMING-")) return;
  const { payload, trailers } = decodeAwsChunked(call.body);
  if (payload.length !== Number(call.headers["x-amz-decoded-content-length"])) {
    throw new S3Failure(400, "IncompleteBody", "The payload's length is not x-amz-decoded-content-length.");
  }
  call.body = payload;
  Object.assign(call.headers, trailers);
}

/** The body's ETag. Throws if Content-MD5 disagrees. */
export function etagOf({ body, headers }: Call): string {
  const digest = createHash("md5").update(body).digest();
  if (headers["content-md5"] && headers["content-md5"] !== digest.toString("base64")) {
    throw new S3Failure(400, "BadDigest", "Content-MD5 does not match the body.");
  }
  return `"${digest.toString("hex")}"`;
}

export const metadataOf = ({ headers }: Call): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers as Record<string, string>).filter(([name]) => /^(x-amz-meta-|content-type$)/.test(name)),
  );

const MAX_PAGE_ENTRIES = 1000;

/** How many entries a listing's page may have, by the query parameter that limits it. */
export function pageSizeOf({ query }: Call, parameter: string): number {
  const text = query.get(parameter) ?? `${MAX_PAGE_ENTRIES}`;
  if (!/^\d+$/.test(text)) throw new S3Failure(400, "InvalidArgument", `${parameter} is not a whole number.`);
  return Math.min(MAX_PAGE_ENTRIES, Number(text));
}

const parser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  isArray: (name) => name === "Object" || name === "Part",
});

/** The content of the body's root element. */
export function documentOf<Content>({ body }: Call, root: string): Content {
  try {
    const text = body.toString();
    const content = text.includes("<!DOCTYPE") ? undefined : parser.parse(text, true)[root];
    if (content) return content;
  } catch {}
  throw new S3Failure(400, "MalformedXML", `The body is not a ${root} document.`);
}
