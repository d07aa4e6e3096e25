import type { Random } from "@weft/shared/base/random";
import { LIMITS } from "@weft/shared/plan/limits";
import type { KeyPage } from "@weft/shared/plan/object-set";
import { lengthOf, type Span } from "@weft/shared/plan/share";
import type { Picker } from "./access";
import type { ComputedSet } from "./computed";
import type { KeySource, Ledger, ObjectRef } from "./source";

/** A ledger with one entry for each object, for objects that cannot be computed. */
abstract class TableLedger<Entry> implements Ledger {
  uncertain = 0;
  protected readonly entries: Entry[] = [];
  private readonly lent = new Map<ObjectRef, Entry>();
  private readonly readers = new Map<Entry, number>();
  /** The server refused to delete these. Trying again would concentrate the load on them. */
  private readonly refusedDeletes: Entry[] = [];

  private readonly gone: Entry[] = [];
  /** Writes and deletes that were not kept in the tables, usually because the tables were full. */
  protected forgotten = 0;

  /** Only an audit needs the deleted objects. */
  constructor(private readonly keepsDeleted: boolean) {}

  get auditSize(): number {
    return this.entries.length + this.refusedDeletes.length + this.gone.length + this.forgotten;
  }

  protected abstract objectOf(entry: Entry): ObjectRef;

  source(pick: Picker, random: Random): KeySource {
    return {
      toRead: () => {
        const entry = this.entries.length > 0 ? this.entries[pick(0, this.entries.length)] : undefined;
        if (entry) this.readers.set(entry, (this.readers.get(entry) ?? 0) + 1);
        return entry && this.lend(entry);
      },
      wasRead: (object) => {
        const entry = this.takeBack(object);
        const readers = this.readers.get(entry)! - 1;
        if (readers > 0) this.readers.set(entry, readers);
        else this.readers.delete(entry);
      },
      toWrite: () => undefined,
      wasWritten: () => {},
      toDelete: () => this.toDelete(random),
      wasDeleted: (object, outcome) => {
        const entry = this.takeBack(object);
        if (outcome === "refused") this.refusedDeletes.push(entry);
        else if (outcome === "uncertain") this.uncertain++;
        else if (this.keepsDeleted && this.gone.length < LIMITS.ledgerEntries) this.gone.push(entry);
        else this.forgotten++;
      },
    };
  }

  *acknowledged(): Generator<ObjectRef, undefined> {
    for (const entry of [...this.refusedDeletes, ...this.entries]) yield this.objectOf(entry);
  }

  *deleted(): Generator<ObjectRef, undefined> {
    for (const entry of this.gone) yield this.objectOf(entry);
  }

  private toDelete(random: Random): ObjectRef | undefined {
    const { entries } = this;
    const first = Math.floor(random() * entries.length);
    for (let step = 0; step < entries.length; step++) {
      const at = (first + step) % entries.length;
      const entry = entries[at]!;
      if (this.readers.has(entry)) continue;
      entries[at] = entries.at(-1)!;
      entries.pop();
      return this.lend(entry);
    }
    return undefined;
  }

  private lend(entry: Entry): ObjectRef {
    const object = this.objectOf(entry);
    this.lent.set(object, entry);
    return object;
  }

  private takeBack(object: ObjectRef): Entry {
    const entry = this.lent.get(object)!;
    this.lent.delete(object);
    return entry;
  }
}

/** Keys that were in the bucket before the run. */
export class ListedLedger extends TableLedger<{ key: string; size: number }> {
  constructor(private readonly bucket: string) {
    super(false);
  }

  add({ keys, sizes }: KeyPage): void {
    for (const [at, key] of keys.entries()) this.entries.push({ key, size: sizes[at]! });
  }

  protected objectOf({ key, size }: { key: string; size: number }): ObjectRef {
    return { bucket: this.bucket, key, versionId: undefined, size, contentName: key, generation: 0, slot: 0 };
  }
}

interface Version {
  index: number;
  generation: number;
  versionId: string | undefined;
}

/** The versions of this thread's keys. A write adds a version, in a new generation, to one of those keys. */
export class VersionLedger extends TableLedger<Version> {
  private nextGeneration: number;

  constructor(
    private readonly set: ComputedSet,
    private readonly owned: Span,
    isAudited: boolean,
  ) {
    super(isAudited);
    this.nextGeneration = set.keys.versions;
  }

  override source(pick: Picker, random: Random): KeySource {
    const { owned, set } = this;
    return {
      ...super.source(pick, random),
      toWrite: () => {
        const index = lengthOf(owned) > 0 ? owned.from + Math.floor(random() * lengthOf(owned)) : set.firstNewIndex;
        return set.objectAt(index, this.nextGeneration++, index);
      },
      wasWritten: ({ slot, generation }, outcome, versionId) => {
        if (outcome === "uncertain") this.uncertain++;
        if (outcome !== "done") return;
        if (this.entries.length >= LIMITS.ledgerEntries) this.forgotten++;
        // A copy, since a substring would keep the reply's whole head alive.
        else this.entries.push({ index: slot, generation, versionId: structuredClone(versionId) });
      },
    };
  }

  protected objectOf({ index, generation, versionId }: Version): ObjectRef {
    return this.set.objectAt(index, generation, index, versionId);
  }
}
