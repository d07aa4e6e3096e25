import { randomInt } from "node:crypto";
import type { ComputedKeys } from "../plan/object-set";

/** Fixed for good: cleanup finds an old run's keys by trying each of these leading prefixes. */
const LEADING_PREFIXES = 256;

/** A run's or data set's id: 12 random letters and digits, never seeded. */
export const randomId = (): string => Array.from({ length: 12 }, () => randomInt(36).toString(36)).join("");

/** A user's `--prefix` as the start of a key. */
export const asFolder = (prefix: string): string => (prefix === "" || prefix.endsWith("/") ? prefix : `${prefix}/`);

// An odd multiplier visits all 256 values, and spreads even a few folders over the whole key space.
const leading = (id: string, folder: number): string =>
  `${((folder * 157) % LEADING_PREFIXES).toString(16).padStart(2, "0")}-${id}/`;

/** Every key that carries this id starts with one of these, and no other key does. */
export function ownedPrefixes(id: string, prefix: string): string[] {
  const folders = Array.from({ length: LEADING_PREFIXES }, (_, folder) => leading(id, folder));
  return [`${id}.`, ...folders].map((start) => asFolder(prefix) + start);
}

type Naming = Pick<ComputedKeys, "id" | "prefix" | "folders" | "buckets">;

/** What the keys of one folder start with. Without folders, what all keys start with. */
export function folderPrefix({ id, prefix, folders }: Naming, folder: number): string {
  if (folders === 0) return `${asFolder(prefix)}${id}.`;
  const inner = folders > LEADING_PREFIXES ? `${Math.floor(folder / LEADING_PREFIXES)}/` : "";
  return asFolder(prefix) + leading(id, folder) + inner;
}

export const bucketOf = ({ buckets }: Naming, index: number): string => buckets[index % buckets.length]!;

export const folderOf = ({ buckets, folders }: Naming, index: number): number =>
  Math.floor(index / buckets.length) % (folders || 1);

const DIGITS = Array.from({ length: 1000 }, (_, value) => String(value));
const THREE_DIGITS = DIGITS.map((digits) => digits.padStart(3, "0"));

/** V8 caches the numbers that it turns into text, which keeps each one alive until a full collection. */
function decimalThen(value: number, suffix: string): string {
  let text = suffix;
  let rest = value;
  while (rest >= 1000) {
    const thousands = Math.floor(rest / 1000);
    text = THREE_DIGITS[(rest - thousands * 1000) | 0] + text;
    rest = thousands;
  }
  return DIGITS[rest | 0] + text;
}

/** Names objects `[prefix/]9d-<id>/17.rnd`, or `[prefix/]<id>.17.rnd` without folders. */
export function namerOf(naming: Naming): (index: number) => string {
  const starts: string[] = [];
  return (index) => {
    const folder = folderOf(naming, index);
    // `join` gives a flat string, which is quicker to copy into each request than a concatenation.
    starts[folder] ??= [...folderPrefix(naming, folder)].join("");
    return starts[folder] + decimalThen(index, ".rnd");
  };
}

/** The index in a computed key. */
export const indexOfKey = (key: string): number => Number(/(\d+)\.rnd$/.exec(key)?.[1]);
