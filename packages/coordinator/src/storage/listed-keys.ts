import { WeftError } from "@weft/shared/errors";
import type { KeyPage, ListedKeys } from "@weft/shared/plan/object-set";
import { printable } from "@weft/shared/text";
import { listPages } from "./listing";
import type { Storage } from "./storage";

/** The existing keys of one listed set, up to its limit. Throws if there are none. */
export async function* listSet(storage: Storage, keys: ListedKeys, set: number): AsyncGenerator<KeyPage> {
  const { bucket, prefix, flat, limit, skipEmpty } = keys;
  let count = 0;
  for await (const page of listPages(storage, { bucket, prefix, flat })) {
    const wanted = page.entries.filter(({ key, size }) => key.startsWith(prefix) && (size > 0 || !skipEmpty));
    const entries = wanted.slice(0, limit - count);
    count += entries.length;
    if (entries.length > 0) yield { set, keys: entries.map(({ key }) => key), sizes: entries.map(({ size }) => size) };
    if (count === limit) return;
  }
  if (count > 0) return;
  const where = `${flat ? "directly " : ""}${prefix ? `under "${printable(prefix)}" ` : ""}in the bucket "${bucket}"`;
  const what = skipEmpty ? "objects with content" : "objects";
  throw new WeftError("no-objects", `--list-existing found no ${what} ${where}; check --bucket and --prefix.`);
}
