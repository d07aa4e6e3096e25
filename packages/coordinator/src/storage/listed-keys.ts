import { WeftError } from "@weft/shared/errors";
import type { KeyPage, ListedKeys } from "@weft/shared/plan/object-set";
import { printable } from "@weft/shared/text";
import { formatCount } from "@weft/shared/units/format";
import { listPages } from "./listing";
import { SeenKeys } from "./seen-keys";
import type { Storage } from "./storage";

/** The existing keys of one listed set, each once, up to its limit. Throws if there are none. */
export async function* listSet(
  storage: Storage,
  keys: ListedKeys,
  set: number,
  onLimit?: (message: string) => void,
): AsyncGenerator<KeyPage> {
  const { bucket, prefix, flat, limit, skipEmpty } = keys;
  const seen = new SeenKeys();
  let count = 0;
  for await (const page of listPages(storage, { bucket, prefix, flat })) {
    const wanted = page.entries.filter(
      ({ key, size }) => key.startsWith(prefix) && (size > 0 || !skipEmpty) && seen.add(key),
    );
    const entries = wanted.slice(0, limit - count);
    count += entries.length;
    if (entries.length > 0) yield { set, keys: entries.map(({ key }) => key), sizes: entries.map(({ size }) => size) };
    if (count < limit) continue;
    if (!keys.all) return;
    if (wanted.length === entries.length) continue;
    return onLimit?.(
      `The listing has more than ${formatCount(limit)} keys, the most that one run can hold, so the rest were left out. Run it again for those, or narrow --prefix.`,
    );
  }
  if (count > 0) return;
  const where = `${flat ? "directly " : ""}${prefix ? `under "${printable(prefix)}" ` : ""}in the bucket "${bucket}"`;
  const what = skipEmpty ? "objects with content" : "objects";
  throw new WeftError("no-objects", `--list-existing found no ${what} ${where}; check --bucket and --prefix.`);
}
