import { SlotSet } from "@weft/shared/base/slot-set";
import { SUFFIX } from "@weft/shared/plan/object-keys";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { Failure } from "../../s3/http1/failure";

/** The number between the prefix and the suffix, or NaN. Parsed inline for speed, since it runs for each key. */
function indexIn(key: string, prefix: string): number {
  const end = key.length - SUFFIX.length;
  if (end <= prefix.length || key.slice(0, prefix.length) !== prefix || key.slice(end) !== SUFFIX) return Number.NaN;
  let index = 0;
  for (let at = prefix.length; at < end; at++) {
    const digit = key.charCodeAt(at) - 0x30;
    index = digit >= 0 && digit <= 9 ? 10 * index + digit : Number.NaN;
  }
  return index;
}

/** Compares the keys in one folder's listing with the expected keys. */
export class ListingCheck {
  lastKey = "";
  private entries = 0;
  private keys = 0;
  private readonly seen = new SlotSet();
  private repeated: string | undefined;
  private unexpected: string | undefined;

  /** The folder holds the objects with `index % places === place` and `index < bound`. */
  constructor(
    private readonly prefix: string,
    private readonly place: number,
    private readonly places: number,
    private readonly bound: number,
  ) {}

  readonly take = (key: string): void => {
    const { prefix, places } = this;
    const index = indexIn(key, prefix);
    const slot = Math.floor(index / places);
    this.entries++;
    this.lastKey = key;
    if (!(index % places === this.place && index < this.bound)) {
      this.unexpected ??= key;
    } else if (this.seen.has(slot)) {
      this.repeated ??= key;
    } else {
      this.seen.add(slot);
      this.keys++;
    }
  };

  /** For an unchanging folder, in which each key has `versions` versions. */
  requireAll(versions: number, classOfGap: string): void {
    this.requireNoExtras(versions > 1);
    const keys = Math.ceil((this.bound - this.place) / this.places);
    if (this.keys === keys && this.entries === keys * versions) return;
    const lacked = this.place + this.seen.nextAbsent(0) * this.places;
    const example = this.keys < keys ? ` It lacks ${this.prefix}${lacked}${SUFFIX}.` : "";
    throw new Failure(classOfGap, `Expected ${keys * versions} entries and got ${this.entries}.${example}`);
  }

  /** For a folder that changes, of which only some keys are known. */
  requireSome(indices: number[], hasVersions: boolean): void {
    this.requireNoExtras(hasVersions);
    const lacked = indices.find((index) => !this.seen.has(Math.floor(index / this.places)));
    if (lacked === undefined) return;
    const message = `The listing lacks ${this.prefix}${lacked}${SUFFIX}, which was stored before it began.`;
    throw new Failure(ErrorClass.wrongListing, message);
  }

  private requireNoExtras(mayRepeat: boolean): void {
    const { unexpected, repeated } = this;
    if (unexpected !== undefined)
      throw new Failure(ErrorClass.wrongListing, `The listing has ${unexpected}, which weft did not write there.`);
    if (repeated !== undefined && !mayRepeat)
      throw new Failure(ErrorClass.wrongListing, `The listing has ${repeated} more than once.`);
  }
}
