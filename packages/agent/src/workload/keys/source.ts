import type { ContentLaw, ObjectSet } from "@weft/shared/plan/object-set";
import { sizeByName } from "@weft/shared/plan/object-sizes";
import type { Content } from "../../payload/content";
import { GeneratedContent } from "../../payload/generated";
import type { Located } from "../../s3/calls/api";

export const UNKNOWN_SIZE = -1;

/** An object that an operation has been handed. */
export interface ObjectRef extends Located {
  /** Or UNKNOWN_SIZE. */
  readonly size: number;
  /** Further sizes that it may have, where several writers could have been the last. */
  readonly otherSizes?: readonly number[];
  /** What its bytes derive from. */
  readonly contentName: string;
  readonly generation: number;
  /** Its number in a computed set. */
  readonly index?: number;
  /** Its place in the source's ledger. */
  readonly slot: number;
}

/** `refused`: the server certainly changed nothing. `uncertain`: it may have. */
export type Outcome = "done" | "refused" | "uncertain";

/**
 * One thread's view of an object set. An object that is being read is never handed out for deleting, and one that is
 * being written or deleted never for reading. Each method gives undefined when it has no object to offer now.
 */
export interface KeySource {
  /** `worker` is the caller's number in its group, over the whole cluster. */
  toRead(worker: number): ObjectRef | undefined;
  wasRead(object: ObjectRef): void;
  toWrite(worker: number): ObjectRef | undefined;
  wasWritten(object: ObjectRef, outcome: Outcome, versionId?: string): void;
  toDelete(worker: number): ObjectRef | undefined;
  wasDeleted(object: ObjectRef, outcome: Outcome): void;
  /** Whether `toDelete` will have more to offer once the requests in flight have ended. */
  hasBusyObjects?(): boolean;
}

/** What a thread knows to be stored and to be gone, which outlives a stage. */
export interface Ledger {
  /** Writes and deletes whose outcome is unknown. */
  readonly uncertain: number;
  /** How many objects a whole audit looks at. Past LIMITS.ledgerEntries that is more than the next two give. */
  readonly auditSize: number;
  /** Every object that the server acknowledged and was not then asked to delete. */
  acknowledged(): Iterable<ObjectRef>;
  /** Every object whose delete the server acknowledged. */
  deleted(): Iterable<ObjectRef>;
}

export const contentOf = (object: ObjectRef, law: ContentLaw, size: number = object.size): GeneratedContent =>
  new GeneratedContent(object.contentName, object.generation, size, law);

/** The content of an archive's member, a function of its full key. */
export function memberContent({ sizes, content }: ObjectSet, key: string): Content {
  return new GeneratedContent(key, 0, sizeByName(sizes, key), content);
}
