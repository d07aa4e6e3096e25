import * as z from "zod";
import { LIMITS } from "./limits";

const byteCount = z.int().min(0).max(LIMITS.objectBytes);
const whole = z.int().min(0);
const keyText = z.string().max(1024);
export const bucketName = z.string().regex(/^[A-Za-z0-9][\w.:-]{0,254}$/, "must be a bucket name");
export const setId = z.string().regex(/^[a-z0-9]{8,16}$/, "must be 8 to 16 lower-case letters and digits");

/** Inclusive ranges, one of which is picked by weight, then a value uniformly within it. */
const weightedRanges = z
  .array(z.strictObject({ min: whole, max: whole, weight: z.number().positive() }))
  .min(1)
  .max(1000);

const sizeLawSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("fixed"), bytes: byteCount }),
  /** Each doubling of size is equally likely. A `min` of 0 means about `max / 256`. */
  z.strictObject({ kind: z.literal("logarithmic"), min: byteCount, max: byteCount }),
  /** The value drawn is multiplied by `unitBytes`. */
  z.strictObject({ kind: z.literal("ranges"), ranges: weightedRanges, unitBytes: z.int().min(1).default(1) }),
]);
export type SizeLaw = z.infer<typeof sizeLawSchema>;

const selectorSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("random"), ranges: weightedRanges }),
  /** `min` to `max` in order, repeating. */
  z.strictObject({ kind: z.literal("sequence"), min: whole, max: whole }),
]);
export type Selector = z.infer<typeof selectorSchema>;

/** `prefix`, then a number if there is a selector, then `suffix`. */
const namePatternSchema = z.strictObject({
  prefix: keyText,
  selector: selectorSchema.optional(),
  suffix: keyText.default(""),
  /** Gives each worker of the group a contiguous slice of the selector's one range. */
  divided: z.boolean().default(false),
});
export type NamePattern = z.infer<typeof namePatternSchema>;

const computedKeysSchema = z.strictObject({
  kind: z.literal("computed"),
  buckets: z.array(bucketName).min(1).max(LIMITS.buckets),
  /** The run's id, or a named data set's. */
  id: setId,
  /** Separates the keys of sets that share an id: `s<tag>.` goes before each object's number. */
  tag: whole.optional(),
  prefix: keyText.default(""),
  /** How many folders of each bucket the keys spread over; 0 for none. */
  folders: whole.default(256),
  /** Objects 0 to count − 1, over the whole cluster. They exist already, or a `fill` operation writes them. */
  count: whole.max(LIMITS.objects),
  /** Above 0, `fill` writes this many versions of each key, and the agents keep every version's id. */
  versions: whole.default(0),
  /** The half-open index ranges that `fill` writes. By default all of them. */
  unwritten: z
    .array(z.tuple([whole, whole]))
    .max(100_000)
    .optional(),
  /** The objects belong to a named data set. */
  dataset: z.boolean().default(false),
  /** An earlier run deleted some of the objects, so a 404 is not the server's fault. */
  partlyDeleted: z.boolean().default(false),
});
export type ComputedKeys = z.infer<typeof computedKeysSchema>;

/** Keys that the coordinator lists before the run and sends to the agents. */
const listedKeysSchema = z.strictObject({
  kind: z.literal("listed"),
  bucket: bucketName,
  prefix: keyText.default(""),
  flat: z.boolean().default(false),
  limit: whole.min(1).max(LIMITS.ledgerEntries),
  /** Every key is wanted, so a listing that exceeds `limit` makes the run partial. */
  all: z.boolean().default(false),
  skipEmpty: z.boolean().default(false),
  /** Allows deleting without a `prefix`. */
  wholeBucket: z.boolean().optional(),
  /** Each key goes to one agent and thread, instead of to all. */
  split: z.boolean().default(false),
});
export type ListedKeys = z.infer<typeof listedKeysSchema>;

/** Keys that the user named explicitly. */
const literalKeysSchema = z.strictObject({
  kind: z.literal("literal"),
  bucket: namePatternSchema,
  object: namePatternSchema,
  /** Visit each bucket and object once over the whole group, then stop. Selectors must be sequences. */
  onePass: z.boolean().default(false),
  /** A write derives its size from the object's name, not at random, so that a verified read knows the size. */
  sizeByName: z.boolean().default(false),
  /** For verified reads: the size distributions of the `sizeByName` writes. If empty, sizes are not checked. */
  writtenSizes: z.array(sizeLawSchema).max(100).default([]),
});
export type LiteralKeys = z.infer<typeof literalKeysSchema>;

const contentSchema = z.strictObject({
  compressRatio: z.number().min(1).max(100).default(1),
  dedupeRatio: z.number().min(1).max(100).default(1),
  zeros: z.boolean().default(false),
});
export type ContentLaw = z.infer<typeof contentSchema>;

export const objectSetSchema = z.strictObject({
  keys: z.discriminatedUnion("kind", [computedKeysSchema, listedKeysSchema, literalKeysSchema]),
  sizes: sizeLawSchema.default({ kind: "fixed", bytes: 0 }),
  content: contentSchema.prefault({}),
});
export type ObjectSet = z.infer<typeof objectSetSchema>;
export type ObjectSetInput = z.input<typeof objectSetSchema>;

/** One page of a listed set, on its way from the coordinator to the worker threads. */
export interface KeyPage {
  set: number;
  keys: string[];
  sizes: number[];
}
