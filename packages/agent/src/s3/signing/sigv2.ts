import { createHmac } from "node:crypto";
import type { AccessKeys } from "@weft/shared/plan/target";
import type { Query } from "./uri";

/** The query parameters that Signature Version 2 covers. */
const SUBRESOURCES = new Set(
  `acl cors delete lifecycle location logging notification partNumber policy replication requestPayment
  response-cache-control response-content-disposition response-content-encoding response-content-language
  response-content-type response-expires tagging torrent uploadId uploads versionId versioning versions
  website`.split(/\s+/),
);

export const hmacSha1 = (secretKey: string, text: string): string =>
  createHmac("sha1", secretKey).update(text).digest("base64");

export interface V2Request {
  method: string;
  /** `/bucket/key`, encoded, whatever the addressing style. */
  resource: string;
  query?: Query;
  /** With `date` or `x-amz-date`, and the session token if there is one. */
  headers: Record<string, string>;
}

/** The Authorization header's value. */
export function signV2(keys: AccessKeys, { method, resource, query = {}, headers }: V2Request): string {
  const lower = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.trim()]));
  const amazonLines = Object.keys(lower)
    .filter((name) => name.startsWith("x-amz-"))
    .sort()
    .map((name) => `${name}:${lower[name]}`);
  const subresources = Object.keys(query)
    .filter((name) => SUBRESOURCES.has(name) && query[name] !== undefined)
    .sort()
    .map((name) => (query[name] ? `${name}=${query[name]}` : name));
  const text = [
    method,
    lower["content-md5"] ?? "",
    lower["content-type"] ?? "",
    lower["x-amz-date"] ? "" : (lower.date ?? ""),
    ...amazonLines,
    subresources.length > 0 ? `${resource}?${subresources.join("&")}` : resource,
  ].join("\n");
  return `AWS ${keys.accessKey}:${hmacSha1(keys.secretKey, text)}`;
}
