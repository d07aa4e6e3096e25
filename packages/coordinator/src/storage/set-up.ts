import { Exit, messageOf, WeftError } from "@weft/shared/errors";
import { asFolder } from "@weft/shared/objects/keys";
import type { Plan } from "@weft/shared/plan/plan";
import type { Warning } from "../analysis/summary";
import { MANIFEST_FOLDER } from "../dataset/manifest";
import { printNotice } from "../output/terminal";
import { versioningOf } from "./bucket-state";
import { ensureBuckets } from "./buckets";
import { cleanupCommandOf } from "./cleanup-command";
import { requireExtension } from "./extensions";
import { requireFreeKey } from "./free-key";
import { listSet } from "./listed-keys";
import { findRegion, probe } from "./preflight";
import { namedScope, ownedScopes, wipeScope } from "./scope";
import type { Site } from "./site";
import { Storage } from "./storage";
import { StorageError } from "./storage-error";
import { sweep } from "./sweep";
import { requireObjectLock, requireVersioning } from "./versioning";

/** A study makes many runs in one process, and needs to hear this once. */
const explainedBuckets = new Set<string>();

/** warp would empty the bucket at this point, and its users may count on that. */
async function explainKeptObjects(storage: Storage, { runId, sets, setup }: Plan, bucket: string): Promise<void> {
  const startsAfresh = setup.create && sets.every(({ keys }) => keys.kind === "computed" && keys.id === runId);
  if (explainedBuckets.has(bucket) || !startsAfresh) return;
  explainedBuckets.add(bucket);
  // A wipe would take a data set. The manifest of one in `bench-2` is in `bench`.
  for (const home of new Set([bucket, bucket.replace(/-\d+$/, "")])) {
    if ((await probe(storage, { bucket: home, prefix: MANIFEST_FOLDER }).catch(() => {})) === "occupied") return;
  }
  printNotice(
    `The bucket "${bucket}" already holds objects. Unlike warp, weft leaves them alone unless you pass --wipe-bucket.`,
  );
}

async function prepareBuckets(storage: Storage, plan: Plan): Promise<void> {
  const { buckets, create, wipe, needs } = plan.setup;
  const places = buckets.map((bucket) => ({ bucket, prefix: asFolder(plan.cleanup.prefix) }));
  await findRegion(storage, places[0], storage.target.endpoints[0]);
  const presences = await ensureBuckets(storage, places, { create, objectLock: needs.includes("object-lock") });

  const denial = presences.find((presence) => presence instanceof StorageError);
  if (denial && plan.cleanup.enabled) {
    const mend =
      plan.target.credentials.kind === "anonymous" ? "" : " Cleanup needs to list; --keep-data runs without it.";
    throw new WeftError("denied", denial.message + mend);
  }

  // What the server lacks shows before anything is wiped.
  for (const need of needs) {
    if (need !== "versioning" && need !== "object-lock") await requireExtension(storage, plan, need);
  }
  for (const [index, bucket] of needs.includes("object-lock") ? buckets.entries() : []) {
    await requireObjectLock(storage, bucket, presences[index] === "missing");
  }
  if (wipe) {
    const { doubt } = await sweep(storage, buckets, [wipeScope(plan.cleanup.prefix)]);
    if (doubt) printNotice(doubt);
  } else if (presences[0] === "occupied") await explainKeptObjects(storage, plan, buckets[0]!);
  for (const bucket of buckets) for (const key of plan.cleanup.keys) await requireFreeKey(storage, bucket, key);
  for (const bucket of needs.includes("versioning") ? buckets : []) await requireVersioning(storage, bucket);
}

async function markerWarnings(storage: Storage, { stages, sets, setup }: Plan): Promise<Warning[]> {
  const deletesByName = stages
    .filter(({ phase }) => phase === "measured")
    .flatMap(({ groups }) => groups.flatMap(({ operations }) => operations))
    .some(({ type, set }) => {
      const { keys } = sets[set]!;
      return type === "delete" && (keys.kind !== "computed" || keys.versions === 0);
    });
  for (const bucket of deletesByName ? setup.buckets : []) {
    const state = await versioningOf(storage, bucket);
    if (state !== "Enabled" && state !== "Suspended") continue;
    const message = `The bucket "${bucket}" is versioned, so each DELETE only added a marker and freed nothing. Its figures do not compare with real deletes.`;
    return [{ code: "deletes-add-markers", message }];
  }
  return [];
}

async function siteOn(storage: Storage, plan: Plan): Promise<Site> {
  const { runId, cleanup, setup } = plan;
  await prepareBuckets(storage, plan);

  const cleanupCommand = cleanupCommandOf(plan.target, runId, setup.buckets, cleanup.prefix);
  return {
    plan: { ...plan, target: storage.target },
    warnings: await markerWarnings(storage, plan),
    cleanupCommand,
    async *listKeys(onLimit) {
      for (const [index, { keys }] of plan.sets.entries()) {
        if (keys.kind === "listed") yield* listSet(storage, keys, index, onLimit);
      }
    },
    async cleanUp(written, onProgress) {
      if (!cleanup.enabled) return 0;
      const unfinished = (why: string): never => {
        const message = `Cleanup did not finish. ${why} To remove the rest, run this with your keys: ${cleanupCommand}`;
        throw new WeftError("cleanup", message, Exit.partial);
      };
      const scopes = [...ownedScopes(runId, cleanup.prefix), ...cleanup.keys.map(namedScope)];
      const { removed, doubt } = await sweep(storage, setup.buckets, scopes, written, onProgress).catch((error) =>
        unfinished(messageOf(error)),
      );
      return doubt ? unfinished(doubt) : removed;
    },
    setKeys: (keys) => storage.setKeys(keys),
    close: () => storage.close(),
  };
}

export function setUp(plan: Plan): Promise<Site> {
  const storage = new Storage(plan.target);
  return siteOn(storage, plan).catch((error) => {
    storage.close();
    throw error;
  });
}
