import type { RecordBatch } from "./batch";

/** Fills a batch's `strings`, each text once. */
export class StringTable {
  private readonly indices = new Map<string, number>();

  constructor(private readonly batch: Pick<RecordBatch, "strings">) {
    this.clear();
  }

  intern(text: string): number {
    let index = this.indices.get(text);
    if (index === undefined) {
      index = this.batch.strings.push(text) - 1;
      this.indices.set(text, index);
    }
    return index;
  }

  clear(): void {
    this.batch.strings = [];
    this.indices.clear();
    this.intern("");
  }
}
