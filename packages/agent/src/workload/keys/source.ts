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
  /** Other valid sizes, when any of several writers may have written last. */
  readonly otherSizes?: readonly number[];
  /** The name and generation from which its bytes are generated. */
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
 * being written or deleted is never handed out for reading. Each `to…` method returns undefined when no object is
 * available now.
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

/** A thread's record of which objects are stored and which are deleted. It is kept across stages. */
export interface Ledger {
  /** Writes and deletes whose outcome is unknown. */
  readonly uncertain: number;
  /**
   * How many objects a full audit must check. Beyond LIMITS.ledgerEntries, this exceeds what `acknowledged` and
   * `deleted` return.
   */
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
