/** A server may return some empty pages while it skips deleted keys, but not this many in a row. */
const MAX_EMPTY_PAGES = 1000;

/** Brent's cycle detection: compares each value with the one saved at the last power-of-two step. */
class CycleFinder {
  private kept?: string;
  private steps = 0;

  repeats(value: string): boolean {
    if (value === this.kept) return true;
    if ((++this.steps & (this.steps - 1)) === 0) this.kept = value;
    return false;
  }
}

/** Detects, in constant memory, a paginated listing that will never end. */
export class ListingGuard {
  private readonly cursors = new CycleFinder();
  private readonly lastEntries = new CycleFinder();
  private emptyPages = 0;

  /** Call this for each page that has a next page. `lastEntry` is undefined for an empty page. */
  isEndless(nextCursor: string, lastEntry: string | undefined): boolean {
    this.emptyPages = lastEntry === undefined ? this.emptyPages + 1 : 0;
    if (this.cursors.repeats(nextCursor)) return true;
    return lastEntry === undefined ? this.emptyPages > MAX_EMPTY_PAGES : this.lastEntries.repeats(lastEntry);
  }
}
