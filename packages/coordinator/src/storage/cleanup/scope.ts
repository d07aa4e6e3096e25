import { asFolder, ownedPrefixes } from "@weft/shared/plan/object-keys";

/** What a removal may delete. Listings and agents only supply candidates: `covers` has the final decision. */
export interface Scope {
  /** Everything covered starts with this. */
  root: string;
  /** Narrower prefixes that together cover the scope, for when the root holds many keys. */
  prefixes: string[];
  covers(key: string): boolean;
  /** Other clients may have uploads open on these keys, so only uploads whose ids the run knows are aborted. */
  isShared?: boolean;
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
    covers: (key) =>
      owned.has(key.slice(0, folders[0].length)) ||
      (key.startsWith(bare) && AFTER_BARE_ID.test(key.slice(bare.length))),
  };
}

/** The keys that carry a run's or a data set's id. MinIO stores them without the slash that a prefix starts with. */
export const ownedScopes = (id: string, prefix: string): Scope[] =>
  [...new Set([prefix, prefix.replace(/^\/+/, "")])].map((stored) => ownedUnder(id, stored));

/** The small objects with which a run tests a server's feature. */
export function probeScope(id: string, prefix: string): Scope {
  const root = `${asFolder(prefix)}${id}.probe-`;
  return { root, prefixes: [root], covers: (key) => key.startsWith(root) };
}

/** One key that the user named explicitly, and that did not exist before the run. */
export const namedScope = (name: string): Scope => ({
  root: name,
  prefixes: [name],
  covers: (key) => key === name,
  isShared: true,
});

/** `--upload` ends each name with the run's id. */
const UPLOADED_RESULT = /-[a-z0-9]{12}\.(csv\.zst|txt|json|csv|md)$/;

/** `--wipe-bucket`: one folder, or the whole bucket if there is no prefix, except the results that runs uploaded. */
export function wipeScope(prefix: string): Scope {
  const root = asFolder(prefix);
  return { root, prefixes: [root], covers: (key) => key.startsWith(root) && !UPLOADED_RESULT.test(key) };
}
