import { randomInt } from "node:crypto";
import type { ComputedKeys } from "./object-set";

/** Must never change: cleanup finds an old run's keys by trying each of these leading prefixes. */
const LEADING_PREFIXES = 256;

/** A run's or data set's id: 12 random letters and digits, never seeded. */
export const randomId = (): string => Array.from({ length: 12 }, () => randomInt(36).toString(36)).join("");

/** A user's `--prefix` as the start of a key. */
export const asFolder = (prefix: string): string => (prefix === "" || prefix.endsWith("/") ? prefix : `${prefix}/`);

// An odd multiplier visits all 256 values, and spreads even a few folders over the whole key space.
const leading = (id: string, folder: number): string =>
  `${((folder * 157) % LEADING_PREFIXES).toString(16).padStart(2, "0")}-${id}/`;

/** The prefixes of all keys that carry this id. No other key starts with one of them. */
export function ownedPrefixes(id: string, prefix: string): string[] {
  const folders = Array.from({ length: LEADING_PREFIXES }, (_, folder) => leading(id, folder));
  return [`${id}.`, ...folders].map((start) => asFolder(prefix) + start);
}

type Naming = Pick<ComputedKeys, "id" | "tag" | "prefix" | "folders" | "buckets">;

/** What the keys of one folder start with. Without folders, what all keys start with. */
export function folderPrefix({ id, tag, prefix, folders }: Naming, folder: number): string {
  const set = tag === undefined ? "" : `s${tag}.`;
  if (folders === 0) return `${asFolder(prefix)}${id}.${set}`;
  const inner = folders > LEADING_PREFIXES ? `${Math.floor(folder / LEADING_PREFIXES)}/` : "";
  return asFolder(prefix) + leading(id, folder) + inner + set;
}

export const bucketOf = ({ buckets }: Naming, index: number): string => buckets[index % buckets.length]!;

export const folderOf = ({ buckets, folders }: Naming, index: number): number =>
  Math.floor(index / buckets.length) % (folders || 1);

const MOST_DIGITS = 16;
export const SUFFIX = ".rnd";

/**
 * Names objects `[prefix/]9d-<id>/17.rnd`, or `[prefix/]<id>.17.rnd` without folders. Keys are built in a buffer. With
 * strings, V8 would cache each number's text, and every use of a concatenated key would traverse its pieces.
 */
export function namerOf(naming: Naming): (index: number) => string {
  const starts: Buffer[] = [];
  return (index) => {
    const folder = folderOf(naming, index);
    starts[folder] ??= Buffer.from(folderPrefix(naming, folder) + " ".repeat(MOST_DIGITS + SUFFIX.length));
    const key = starts[folder];
    const digitsAt = key.length - MOST_DIGITS - SUFFIX.length;
    let suffixAt = digitsAt + 1;
    for (let bound = 10; index >= bound; bound *= 10) suffixAt++;
    for (let at = suffixAt - 1, rest = index; at >= digitsAt; at--) {
      const tens = Math.floor(rest / 10);
      key[at] = 0x30 + (rest - tens * 10);
      rest = tens;
    }
    for (let at = 0; at < SUFFIX.length; at++) key[suffixAt + at] = SUFFIX.charCodeAt(at);
    return key.toString("utf8", 0, suffixAt + SUFFIX.length);
  };
}

/** The index in a computed key. */
export const indexOfKey = (key: string): number => Number(/(\d+)\.rnd$/.exec(key)?.[1]);
