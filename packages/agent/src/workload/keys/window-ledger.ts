import { SlotSet } from "@weft/shared/base/slot-set";
import { lengthOf, type Span } from "@weft/shared/plan/share";
import type { Picker } from "./access";
import type { ComputedSet } from "./computed";
import type { KeySource, Ledger, ObjectRef } from "./source";

const RANDOM_TRIES = 16;
const RENEWAL_TAKES = 512;

/**
 * A thread's share of a computed set that is written and deleted. Slots number its objects from oldest to newest.
 * Writes add at the tail and deletes take from the head, so only failures and requests in flight cost memory.
 */
export class WindowLedger implements Ledger {
  uncertain = 0;
  auditSize: number;
  private head = 0;
  private tail: number;
  private writing = new Set<number>();
  private readonly unwritten = new SlotSet();
  /** Behind the head, but the server refused the delete. */
  private readonly refusedDeletes = new SlotSet();
  /** Behind the head, but the delete has no known outcome. */
  private readonly uncertainDeletes = new SlotSet();
  private readers = new Map<number, number>();
  private takenSinceRenewal = 0;
  /** Behind the head, and to be deleted once their requests in flight end. */
  private readonly pendingDeletes = new Set<number>();

  constructor(
    private readonly set: ComputedSet,
    private readonly owned: Span,
  ) {
    this.tail = lengthOf(owned);
    this.auditSize = this.tail;
  }

  source(pick: Picker): KeySource {
    return {
      toRead: () => this.toRead(pick),
      wasRead: ({ slot }) => this.countReader(slot, -1),
      toWrite: () => {
        this.writing.add(this.tail);
        return this.objectAt(this.tail++);
      },
      wasWritten: ({ slot }, outcome) => {
        this.writing.delete(slot);
        if (outcome === "done") this.auditSize++;
        else this.unwritten.add(slot);
        if (outcome === "uncertain") this.uncertain++;
      },
      toDelete: () => this.toDelete(),
      wasDeleted: ({ slot }, outcome) => {
        if (outcome === "refused") this.refusedDeletes.add(slot);
        if (outcome !== "uncertain") return;
        this.uncertainDeletes.add(slot);
        this.uncertain++;
        this.auditSize--;
      },
      hasBusyObjects: () => this.pendingDeletes.size > 0,
    };
  }

  *acknowledged(): Generator<ObjectRef, undefined> {
    for (const slot of this.refusedDeletes) yield this.objectAt(slot);
    for (const slot of this.pendingDeletes) if (!this.unwritten.has(slot)) yield this.objectAt(slot);
    for (let slot = this.head; slot < this.tail; slot++) if (!this.unwritten.has(slot)) yield this.objectAt(slot);
  }

  *deleted(): Generator<ObjectRef, undefined> {
    const kept = [this.unwritten, this.refusedDeletes, this.uncertainDeletes, this.pendingDeletes];
    for (let slot = 0; slot < this.head; slot++) if (!kept.some((slots) => slots.has(slot))) yield this.objectAt(slot);
  }

  /**
   * Call this when a listing starts, and call the returned function when it ends. That function returns the indices,
   * with `index % step === remainder`, of the objects that were stored for the whole time.
   */
  watch(remainder: number, step: number): () => number[] {
    const { tail, owned, set } = this;
    const writing = new Set(this.writing);
    const initial = lengthOf(owned);
    return () =>
      [
        { from: this.head, to: Math.min(initial, tail), shift: owned.from },
        { from: Math.max(initial, this.head), to: tail, shift: set.firstNewIndex - initial },
      ].flatMap(({ from, to, shift }) => {
        const indices: number[] = [];
        for (let slot = from + ((remainder + step - ((from + shift) % step)) % step); slot < to; slot += step) {
          if (!writing.has(slot) && !this.unwritten.has(slot)) indices.push(slot + shift);
        }
        return indices;
      });
  }

  /**
   * V8 rehashes a long-lived, often changed Map or Set in the old generation, which then grows for minutes. A fresh
   * copy is in the young generation again.
   */
  private renewTables(): void {
    if (++this.takenSinceRenewal < RENEWAL_TAKES + 8 * (this.readers.size + this.writing.size)) return;
    this.takenSinceRenewal = 0;
    this.readers = new Map(this.readers);
    this.writing = new Set(this.writing);
  }

  private objectAt(slot: number): ObjectRef {
    this.renewTables();
    const initial = lengthOf(this.owned);
    return this.set.objectAt(
      slot < initial ? this.owned.from + slot : this.set.firstNewIndex + slot - initial,
      0,
      slot,
    );
  }

  private toRead(pick: Picker): ObjectRef | undefined {
    if (this.head === this.tail) return undefined;
    for (let tries = 1; ; tries++) {
      let slot = pick(this.head, this.tail);
      if (slot < 0) return undefined;
      if (tries === RANDOM_TRIES) slot = this.nextReadable(slot) ?? this.nextReadable(this.head) ?? -1;
      if (slot < 0) return undefined;
      if (this.writing.has(slot) || this.unwritten.has(slot)) continue;
      this.countReader(slot, 1);
      return this.objectAt(slot);
    }
  }

  private nextReadable(from: number): number | undefined {
    let slot = this.unwritten.nextAbsent(from);
    while (this.writing.has(slot)) slot = this.unwritten.nextAbsent(slot + 1);
    return slot < this.tail ? slot : undefined;
  }

  private toDelete(): ObjectRef | undefined {
    for (const slot of this.pendingDeletes) {
      if (this.isBusy(slot)) continue;
      this.pendingDeletes.delete(slot);
      if (!this.unwritten.has(slot)) return this.objectAt(slot);
    }
    for (;;) {
      this.head = this.unwritten.nextAbsent(this.head);
      // The head may skip a slow write in flight, but only if there is a readable object after it.
      if (this.nextReadable(this.head) === undefined) return undefined;
      const slot = this.head++;
      if (!this.isBusy(slot)) return this.objectAt(slot);
      this.pendingDeletes.add(slot);
    }
  }

  private isBusy(slot: number): boolean {
    return this.readers.has(slot) || this.writing.has(slot);
  }

  private countReader(slot: number, change: number): void {
    const readers = (this.readers.get(slot) ?? 0) + change;
    if (readers > 0) this.readers.set(slot, readers);
    else this.readers.delete(slot);
  }
}
