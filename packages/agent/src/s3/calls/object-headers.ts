import { hash } from "node:crypto";
import type { Plan } from "@weft/shared/plan/plan";
import type { Headers } from "../signing/sigv4";
import { encodeComponent } from "../signing/uri";

/** The SSE-C headers, which every read and write of such an object carries. */
export function customerKeyHeaders(key: string | undefined, prefix = "x-amz-"): Headers {
  if (!key) return {};
  const name = `${prefix}server-side-encryption-customer`;
  return {
    [`${name}-algorithm`]: "AES256",
    [`${name}-key`]: key,
    [`${name}-key-md5`]: hash("md5", Buffer.from(key, "base64"), "base64"),
  };
}

export const taggingOf = (tags: Record<string, string>): string | undefined =>
  Object.entries(tags)
    .map((pair) => pair.map(encodeComponent).join("="))
    .join("&") || undefined;

/** Where and how an object is stored, whether it is uploaded or copied. */
export const storageHeaders = ({ upload, target }: Plan): Headers => ({
  ...customerKeyHeaders(target.customerKey),
  ...(upload.serverEncryption && { "x-amz-server-side-encryption": "AES256" }),
  ...(upload.storageClass && { "x-amz-storage-class": upload.storageClass }),
});

/** The headers that describe a new object. */
export function creationHeaders(plan: Plan): Headers {
  const tagging = taggingOf(plan.upload.tags);
  const metadata = Object.entries(plan.upload.metadata).map(([name, value]) => [
    `x-amz-meta-${name.toLowerCase()}`,
    value,
  ]);
  return {
    "content-type": "application/octet-stream",
    ...storageHeaders(plan),
    ...Object.fromEntries(metadata),
    ...(tagging && { "x-amz-tagging": tagging }),
  };
}

export const rangeHeader = ({ from, to }: { from: number; to: number }): string => `bytes=${from}-${to - 1}`;
