import type { BatchBuilder } from "@weft/shared/records/builder";
import { sameBytes } from "./time-parser";

/** Enough for a large fleet's hosts or agents. A collision only costs a decoding. */
const SLOTS = 4096;
/** Longer texts are error messages, which seldom repeat. */
const MAX_KEPT_BYTES = 256;

interface Entry {
  bytes: Uint8Array;
  text: string;
  /** Its place in the batch with this number. */
  index: number;
  batch: number;
}

/** Decodes a column whose values repeat, making a string only for a value that it has not lately seen. */
export class TextColumn {
  private readonly slots: (Entry | undefined)[] = new Array(SLOTS).fill(undefined);
  private last: Entry = { bytes: new Uint8Array(), text: "", index: 0, batch: -1 };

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
    if (sameBytes(this.last.bytes, bytes, from, to)) return this.last;
    let hash = 0;
    for (let at = from; at < to; at++) hash = (Math.imul(hash, 31) + bytes[at]!) | 0;
    let entry = this.slots[hash & (SLOTS - 1)];
    if (!entry || !sameBytes(entry.bytes, bytes, from, to)) {
      const text = this.tidy(bytes.toString("utf8", from, to));
      entry = { bytes: new Uint8Array(bytes.subarray(from, to)), text, index: 0, batch: -1 };
      if (to - from <= MAX_KEPT_BYTES) this.slots[hash & (SLOTS - 1)] = entry;
    }
    this.last = entry;
    return entry;
  }
}
