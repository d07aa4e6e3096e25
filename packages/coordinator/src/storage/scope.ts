import { asFolder, ownedPrefixes } from "@weft/shared/objects/keys";
import type { Entry } from "./listing";

/** What a removal may touch. A listing only proposes: `covers` decides, whatever the server sends. */
export interface Scope {
  /** Everything covered starts with this. */
  root: string;
  /** Narrower listings that together find it all, for when the root holds much. */
  prefixes: string[];
  /** An open upload has a key alone. */
  covers(entry: Pick<Entry, "key"> & Partial<Entry>): boolean;
}

/** What follows `<id>.` in weft's keys. Without this, the mistyped id `databasedump` would match `databasedump.sql`. */
const AFTER_BARE_ID = /^((s\d+\.)?\d+\.rnd|probe-)/;

function ownedUnder(id: string, prefix: string): Scope {
  const prefixes = ownedPrefixes(id, prefix);
  const [bare, ...folders] = prefixes as [string, string, ...string[]];
  const owned = new Set(folders);
  return {
    root: asFolder(prefix),
    prefixes,
    covers: ({ key }) =>
      owned.has(key.slice(0, folders[0].length)) ||
      (key.startsWith(bare) && AFTER_BARE_ID.test(key.slice(bare.length))),
  };
}

/** The keys that carry a run's or a data set's id. MinIO stores them without the slash that a prefix starts with. */
export const ownedScopes = (id: string, prefix: string): Scope[] =>
  [...new Set([prefix, prefix.replace(/^\/+/, "")])].map((stored) => ownedUnder(id, stored));

/** One key that the user spelled out, less the versions of it that were there before the run. */
export const namedScope = (name: string, earlier: ReadonlySet<string | undefined>): Scope => ({
  root: name,
  prefixes: [name],
  covers: ({ key, stamp }) => key === name && !earlier.has(stamp),
});

export const WHOLE_BUCKET: Scope = { root: "", prefixes: [""], covers: () => true };
