const PAGE_SLOTS = 4096;

/** A sparse bit set of slot numbers. Only pages that have a member are allocated. */
export class SlotSet {
  private readonly pages = new Map<number, { bits: Uint32Array; members: number }>();

  has(slot: number): boolean {
    const page = this.pages.size > 0 ? this.pages.get(Math.floor(slot / PAGE_SLOTS)) : undefined;
    return page !== undefined && (page.bits[(slot % PAGE_SLOTS) >>> 5]! & (1 << (slot % 32))) !== 0;
  }

  add(slot: number): void {
    if (this.has(slot)) return;
    const number = Math.floor(slot / PAGE_SLOTS);
    const page = this.pages.get(number) ?? { bits: new Uint32Array(PAGE_SLOTS / 32), members: 0 };
    this.pages.set(number, page);
    page.bits[(slot % PAGE_SLOTS) >>> 5]! |= 1 << (slot % 32);
    page.members++;
  }

  delete(slot: number): void {
    if (!this.has(slot)) return;
    const number = Math.floor(slot / PAGE_SLOTS);
    const page = this.pages.get(number)!;
    page.bits[(slot % PAGE_SLOTS) >>> 5]! &= ~(1 << (slot % 32));
    if (--page.members === 0) this.pages.delete(number);
  }

  /** The first slot at or after `slot` that is not in the set. */
  nextAbsent(slot: number): number {
    let at = slot;
    while (this.has(at)) {
      const full = this.pages.get(Math.floor(at / PAGE_SLOTS))!.members === PAGE_SLOTS;
      at += full ? PAGE_SLOTS - (at % PAGE_SLOTS) : 1;
    }
    return at;
  }

  *[Symbol.iterator](): Generator<number> {
    for (const number of this.pages.keys()) {
      for (let slot = number * PAGE_SLOTS; slot < (number + 1) * PAGE_SLOTS; slot++) if (this.has(slot)) yield slot;
    }
  }
}
