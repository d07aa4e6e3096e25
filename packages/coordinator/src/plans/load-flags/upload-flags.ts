import { randomBytes, randomInt } from "node:crypto";
import { UsageError } from "@weft/shared/base/errors";
import { parseSize } from "@weft/shared/base/parse";
import type { UploadOptions } from "@weft/shared/plan/plan";
import type { Target } from "@weft/shared/plan/target";
import { type FlagValues, inSection, listFlag, switchFlag, textFlag, valueFlag } from "../../flags/flag";
import { secrets } from "../../output/secrets";

const CHECKSUMS = new Map<string, UploadOptions["checksum"] | "md5">([
  ["CRC32", { algorithm: "CRC32", fullObject: false }],
  ["CRC32-FO", { algorithm: "CRC32", fullObject: true }],
  ["CRC32C", { algorithm: "CRC32C", fullObject: false }],
  ["CRC32C-FO", { algorithm: "CRC32C", fullObject: true }],
  // S3 has no composite form of this one.
  ["CRC64NVME", { algorithm: "CRC64NVME", fullObject: true }],
  ["CRC64N", { algorithm: "CRC64NVME", fullObject: true }],
  ["SHA1", { algorithm: "SHA1", fullObject: false }],
  ["SHA256", { algorithm: "SHA256", fullObject: false }],
  ["MD5", "md5"],
]);

function parseChecksum(text: string): UploadOptions["checksum"] | "md5" {
  const name = text.trim().toUpperCase();
  if (name === "" || CHECKSUMS.has(name)) return CHECKSUMS.get(name);
  const problem = /^(SHA512|MD5CS|XXH64|XXH3|XXH128)$/.test(name)
    ? `weft has no ${name} checksum`
    : `"${text}" is not a checksum`;
  throw new UsageError(`${problem}. Use one of ${[...CHECKSUMS.keys()].join(", ")}.`);
}

/** The error does not quote the text, which may be a secret. */
export function parsePair(text: string): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new UsageError("Write NAME=VALUE, with a name and an equals sign.");
  return [name, value];
}

export const storedPair = (text: string): string => text.replace(/(?<==).*/s, (value) => secrets.quoted(value));

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const MAX_RANDOM_CHARS = 16_384;

/** A value of `rand:N` becomes N random characters, the same for the whole run. */
function parseRandomPair(text: string): [name: string, value: string] {
  const [name, value] = parsePair(text);
  if (!value.startsWith("rand:")) return [name, value];
  const length = /^rand:\d+$/.test(value) ? Number(value.slice(5)) : 0;
  if (length < 1 || length > MAX_RANDOM_CHARS)
    throw new UsageError(`In rand:N, N must be from 1 to ${MAX_RANDOM_CHARS}.`);
  return [name, Array.from({ length }, () => LETTERS[randomInt(LETTERS.length)]).join("")];
}

export function parsePartSize(text: string): number {
  const bytes = parseSize(text);
  if (bytes >= 5 * 2 ** 20 && bytes <= 5 * 2 ** 30) return bytes;
  throw new UsageError(`"${text}" is not a part size that S3 allows, which is from 5MiB to 5GiB.`);
}

/** How objects are written. */
export const uploadFlags = inSection("Objects", {
  "part.size": valueFlag("SIZE", parsePartSize, {
    help: "Upload larger objects in parts of this size. By default 16MiB, or more to fit 10,000 parts.",
  }),
  "disable-multipart": switchFlag({ help: "Upload every object in one request." }),
  md5: switchFlag({ help: "Send Content-MD5 with uploads." }),
  checksum: {
    ...valueFlag("NAME", parseChecksum, {
      help: `Send a checksum with uploads: ${[...CHECKSUMS.keys()].join(", ")}. -FO is the full-object form.`,
    }),
    choices: [...CHECKSUMS.keys()],
  },
  encrypt: switchFlag({ help: "Use SSE-C, with one random key for the run. Servers ask for TLS with it." }),
  "sse-s3-encrypt": switchFlag({ help: "Use SSE-S3. It wins over --encrypt." }),
  "storage-class": textFlag("CLASS", { help: "The storage class of uploads." }),
  "add-metadata": listFlag("NAME=VALUE", parseRandomPair, {
    help: "Add metadata to uploads; repeatable. A value of rand:N is N random characters.",
    stored: storedPair,
  }),
  tag: listFlag("NAME=VALUE", parseRandomPair, {
    help: "Tag uploads; repeatable, and with rand:N too.",
    stored: storedPair,
  }),
});
export type UploadFlags = FlagValues<typeof uploadFlags>;

export function uploadOf(flags: UploadFlags): UploadOptions {
  const checksum = flags.checksum === "md5" ? undefined : flags.checksum;
  if (flags.md5 && checksum) throw new UsageError("--md5 and --checksum exclude each other. Keep one.");
  return {
    partBytes: flags["part.size"],
    multipart: !flags["disable-multipart"],
    md5: flags.md5 || flags.checksum === "md5",
    checksum,
    storageClass: flags["storage-class"] || undefined,
    serverEncryption: flags["sse-s3-encrypt"],
    metadata: Object.fromEntries(flags["add-metadata"]),
    tags: Object.fromEntries(flags.tag),
  };
}

/** The target with a fresh SSE-C key, if the flags ask for one. */
export const withCustomerKey = (target: Target, flags: UploadFlags): Target =>
  flags.encrypt && !flags["sse-s3-encrypt"] ? { ...target, customerKey: randomBytes(32).toString("base64") } : target;
