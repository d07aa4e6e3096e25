import type { LineSplitter } from "./line-splitter";

/** Enough for a large fleet's hosts or agents. A collision only costs a decoding. */
const SLOTS = 4096;
/** Longer texts are error messages, which seldom repeat. */
const MAX_KEPT_BYTES = 256;

interface CachedText {
  length: number;
  /** Its bytes, four to a word, and zeros after them. */
  words: Int32Array;
  text: string;
  /** The text's code in the batch numbered `batch`. */
  code: number;
  batch: number;
}

function wordAt(view: DataView, at: number, to: number): number {
  const word = view.getInt32(at, true);
  return to - at >= 4 ? word : word & ~(-1 << (8 * (to - at)));
}

function matches({ length, words }: CachedText, view: DataView, from: number, to: number): boolean {
  if (length !== to - from) return false;
  // From the end, where host names differ.
  for (let word = words.length - 1; word >= 0; word--) {
    if (words[word] !== wordAt(view, from + 4 * word, to)) return false;
  }
  return true;
}

/** Decodes a column whose values repeat, making a string only for a value that it has not lately seen. */
export class TextColumn {
  private readonly slots: (CachedText | undefined)[] = new Array(SLOTS).fill(undefined);
  private last: CachedText = { length: 0, words: new Int32Array(), text: "", code: 0, batch: -1 };

  /** `codeOf` is asked once for each value in each batch. An empty field's code is 0. */
  constructor(
    private readonly lines: LineSplitter,
    private readonly field: number,
    private readonly codeOf: (text: string) => number,
  ) {}

  /** Writes the codes of the current rows to `into`, from `first` on. */
  read(batch: number, into: Uint16Array, first: number): void {
    const { from, to, count, memory } = this.lines;
    const { view } = memory;
    if (this.field < 0) return void into.fill(0, first, first + this.lines.rows);
    const rows = memory.reader.isUniform(this.field) ? 1 : this.lines.rows;
    let entry = this.last;
    for (let row = 0, at = this.field; row < rows; row++, at += count) {
      if (from[at] === to[at]) {
        into[first + row] = 0;
        continue;
      }
      if (!matches(entry, view, from[at]!, to[at]!)) entry = this.find(from[at]!, to[at]!);
      if (entry.batch !== batch) {
        entry.code = this.codeOf(entry.text);
        entry.batch = batch;
      }
      into[first + row] = entry.code;
    }
    this.last = entry;
    into.fill(into[first]!, first + rows, first + this.lines.rows);
  }

  private find(from: number, to: number): CachedText {
    const { view } = this.lines.memory;
    let hash = 0;
    for (let at = from; at < to; at += 4) hash = Math.imul(hash ^ (hash >>> 15) ^ wordAt(view, at, to), 0x9e37_79b1);
    const slot = (hash >>> 20) & (SLOTS - 1);
    const known = this.slots[slot];
    return known && matches(known, view, from, to) ? known : this.learn(slot, from, to);
  }

  private learn(slot: number, from: number, to: number): CachedText {
    const { bytes, view } = this.lines.memory;
    const words = new Int32Array((to - from + 3) >> 2).map((_, word) => wordAt(view, from + 4 * word, to));
    const entry = { length: to - from, words, text: bytes.toString("utf8", from, to), code: 0, batch: -1 };
    if (to - from <= MAX_KEPT_BYTES) this.slots[slot] = entry;
    return entry;
  }
}
