/** A store may skip deleted keys for some pages, though not for this many. */
const MAX_EMPTY_PAGES = 1000;

/** Brent's method: a sequence that comes round again meets the value that was kept at the last power of two. */
class CycleFinder {
  private kept?: string;
  private steps = 0;

  repeats(value: string): boolean {
    if (value === this.kept) return true;
    if ((++this.steps & (this.steps - 1)) === 0) this.kept = value;
    return false;
  }
}

/** Tells, in constant memory, when the pages of one listing will never end. */
export class ListingGuard {
  private readonly cursors = new CycleFinder();
  private readonly lastEntries = new CycleFinder();
  private emptyPages = 0;

  /** Takes each page that has a next one. `lastEntry` is absent for an empty page. */
  isEndless(nextCursor: string, lastEntry: string | undefined): boolean {
    this.emptyPages = lastEntry === undefined ? this.emptyPages + 1 : 0;
    if (this.cursors.repeats(nextCursor)) return true;
    return lastEntry === undefined ? this.emptyPages > MAX_EMPTY_PAGES : this.lastEntries.repeats(lastEntry);
  }
}
