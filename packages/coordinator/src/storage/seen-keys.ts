import { mixText } from "@weft/shared/objects/random";

/** Tells new keys from repeated ones by a 64-bit hash each, since twenty million strings would take gigabytes. */
export class SeenKeys {
  /** Pairs of hashes. A first of 0 marks a free place. */
  private table = new Int32Array(2048);
  private count = 0;

  /** Says whether the key is new. */
  add(key: string): boolean {
    if (!this.insert(mixText(1, key) || 1, mixText(2, key))) return false;
    if (++this.count > (0.75 * this.table.length) / 2) this.grow();
    return true;
  }

  private insert(first: number, second: number): boolean {
    const { table } = this;
    let at = (second << 1) & (table.length - 1);
    for (; table[at] !== 0; at = (at + 2) & (table.length - 1)) {
      if (table[at] === first && table[at + 1] === second) return false;
    }
    table[at] = first;
    table[at + 1] = second;
    return true;
  }

  private grow(): void {
    const old = this.table;
    this.table = new Int32Array(2 * old.length);
    for (let at = 0; at < old.length; at += 2) if (old[at] !== 0) this.insert(old[at]!, old[at + 1]!);
  }
}
