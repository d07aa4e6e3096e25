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
