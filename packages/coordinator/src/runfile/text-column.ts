import type { BatchBuilder } from "@weft/shared/records/builder";

/** Enough for a large fleet's hosts or agents. A collision only costs a decoding. */
const SLOTS = 4096;
/** Longer texts are error messages, which seldom repeat. */
const MAX_KEPT_BYTES = 256;

interface Entry {
  length: number;
  /** Its bytes, four to a word, and then any that are left over. */
  words: Int32Array;
  text: string;
  /** Its place in the batch with this number. */
  index: number;
  batch: number;
}

/** Decodes a column whose values repeat, making a string only for a value that it has not lately seen. */
export class TextColumn {
  private readonly slots: (Entry | undefined)[] = new Array(SLOTS).fill(undefined);
  private bytes?: Buffer;
  private view!: DataView;
  private last: Entry = { length: 0, words: new Int32Array(), text: "", index: 0, batch: -1 };

  constructor(private readonly tidy: (text: string) => string = (text) => text) {}

  text(bytes: Buffer, from: number, to: number): string {
    return this.entry(bytes, from, to).text;
  }

  /** The value's index in the batch being built, which is the one with this number. */
  intern(builder: BatchBuilder, batch: number, bytes: Buffer, from: number, to: number): number {
    if (from === to) return 0;
    const entry = this.entry(bytes, from, to);
    if (entry.batch !== batch) {
      entry.batch = batch;
      entry.index = builder.intern(entry.text);
    }
    return entry.index;
  }

  private entry(bytes: Buffer, from: number, to: number): Entry {
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    if (this.matches(this.last, from, to)) return this.last;
    let hash = 0;
    for (let at = from; at < to; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    let entry = this.slots[hash & (SLOTS - 1)];
    if (!entry || !this.matches(entry, from, to)) {
      const text = this.tidy(bytes.toString("utf8", from, to));
      const words = Int32Array.from({ length: ((to - from) >> 2) + ((to - from) & 3) }, (_, word) =>
        this.wordAt(from, to, word),
      );
      entry = { length: to - from, words, text, index: 0, batch: -1 };
      if (to - from <= MAX_KEPT_BYTES) this.slots[hash & (SLOTS - 1)] = entry;
    }
    this.last = entry;
    return entry;
  }

  private matches({ length, words }: Entry, from: number, to: number): boolean {
    if (length !== to - from) return false;
    // From the end, where host names differ.
    for (let word = words.length - 1; word >= 0; word--) if (words[word] !== this.wordAt(from, to, word)) return false;
    return true;
  }

  private wordAt(from: number, to: number, word: number): number {
    const whole = (to - from) >> 2;
    return word < whole ? this.view.getInt32(from + 4 * word, true) : this.view.getUint8(from + 3 * whole + word);
  }
}
