import { folderPrefix } from "@weft/shared/objects/keys";
import type { ComputedKeys } from "@weft/shared/plan/object-set";
import { portion } from "@weft/shared/plan/share";
import { ErrorClass } from "@weft/shared/records/error-classes";
import * as z from "zod";
import type { Listing, Page, S3Api } from "../s3/api";
import type { Attempt } from "../wire/attempt";
import { badReply, Failure } from "../wire/failure";
import { defineOperation, type Job, type JobSource, type OperationContext } from "./operation";

type ListOptions = Omit<Listing, "bucket" | "prefix">;

async function countAllPages(s3: S3Api, attempt: Attempt, listing: Listing): Promise<number> {
  let entries = 0;
  let from: Page["next"];
  do {
    const { entries: more, next } = await s3.list(attempt, listing, from);
    if (next && !next.marker) throw badReply("The listing is truncated, and does not say where it goes on.");
    if (next && next.marker === from?.marker && next.versionMarker === from.versionMarker) {
      throw badReply("The listing repeats a page.");
    }
    entries += more;
    from = next;
  } while (from);
  return entries;
}

const listJob = (listing: Listing, count: (attempt: Attempt) => Promise<number>): Job => ({
  op: "LIST",
  bucket: listing.bucket,
  key: listing.prefix,
  bytes: 0,
  objects: 0,
  async run(attempt) {
    this.objects = await count(attempt);
  },
  settle() {},
});

/** A place is one folder of one bucket. Object `i` lies in place `i % places`. */
function listFolders(context: OperationContext, keys: ComputedKeys, options: ListOptions, inTurn: boolean): JobSource {
  const { s3, placement, setChanges } = context;
  const allPlaces = keys.buckets.length * (keys.folders || 1);
  const places = setChanges ? allPlaces : Math.max(1, Math.min(allPlaces, keys.count));
  let turn = portion(places, placement.workers, placement.allWorkers).from;
  return (worker) => {
    const place = (inTurn ? turn++ : worker) % places;
    const bucket = keys.buckets[place % keys.buckets.length]!;
    const listing = { ...options, bucket, prefix: folderPrefix(keys, Math.floor(place / keys.buckets.length)) };
    const expected = Math.ceil((keys.count - place) / allPlaces) * (options.versions ? Math.max(1, keys.versions) : 1);
    return listJob(listing, async (attempt) => {
      const entries = await countAllPages(s3, attempt, listing);
      if (setChanges || entries === expected) return entries;
      const errorClass = keys.dataset && entries < expected ? ErrorClass.notInDataset : ErrorClass.wrongSize;
      throw new Failure(errorClass, `Expected ${expected} entries and got ${entries}.`);
    });
  };
}

export default defineOperation({
  options: z.strictObject({
    maxKeys: z.int().min(1).max(5000).default(100),
    metadata: z.boolean().default(false),
    versions: z.boolean().default(false),
    whole: z.boolean().default(false),
  }),
  effect: "reads",
  core: true,
  needsWire: ({ metadata }) => metadata,
  create(context, { whole, ...options }) {
    const { keys } = context.set;
    if (keys.kind === "computed") return listFolders(context, keys, options, whole);
    const source = context.keys();
    return (worker) => {
      const object = source.toRead(worker);
      if (!object) return undefined;
      source.wasRead(object);
      const listing = { ...options, bucket: object.bucket, prefix: "" };
      return listJob(listing, async (attempt) => (await context.s3.list(attempt, listing, undefined)).entries);
    };
  },
});
