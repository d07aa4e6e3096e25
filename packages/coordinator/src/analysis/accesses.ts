import { mix, mixText } from "@weft/shared/objects/random";
import { keyStart } from "@weft/shared/records/batch";
import { Histogram, Precision } from "./histogram";
import type { Row } from "./row";
import type { WorkingSet } from "./summary";

/** Up to this many keys the figures are exact. Above it, their standard error is about 0.5%. */
const MAX_KEYS = 65_536;

// An entry's fields. `SAMPLE` and `PLACE` are two hashes of the key, and a `PLACE` of 0 marks a free entry.
const PLACE = 0;
const SAMPLE = 1;
const START_MS = 2;
const LATENCY_MS = 3;
const BYTES = 4;
const FIELDS = 5;

/**
 * Tells first reads from repeats in bounded memory. It keeps each key's earliest read; when there are too many keys it
 * keeps those whose hash starts with `level` zero bits, and each then stands for 2 ** level keys.
 */
export class Accesses {
  private reads = 0;
  private level = 0;
  private keys = 0;
  private table = new Float64Array(64 * FIELDS);
  private readonly repeats = new Histogram(Precision.fine);
  private readonly read = new Float64Array(FIELDS);
  private bucket = "";
  private bucketHash = mixText(0, "");

  static of(parts: Accesses[]): Accesses {
    if (parts.length === 1) return parts[0]!;
    const pooled = new Accesses();
    for (const part of parts) pooled.merge(part);
    return pooled;
  }

  add(row: Row): void {
    const { batch, index } = row;
    const { keys } = batch;
    const from = keyStart(batch, index);
    const to = batch.keyEnd[index]!;
    if (from === to) return;
    const bucket = batch.strings[batch.bucket[index]!]!;
    if (bucket !== this.bucket) this.bucketHash = mixText(0, bucket);
    this.bucket = bucket;
    let a = this.bucketHash;
    let b = ~a;
    for (let at = from; at < to; at++) {
      a = Math.imul(a ^ keys[at]!, 0x01000193);
      b = Math.imul((b << 5) | (b >>> 27), 0x9e3779b1) ^ keys[at]!;
    }
    this.reads++;
    const { read } = this;
    read[SAMPLE] = mix(a, b);
    read[PLACE] = mix(b, 1) | 1;
    read[START_MS] = row.startMs;
    read[LATENCY_MS] = row.latency.value;
    read[BYTES] = row.bytes;
    this.take(read, 0);
  }

  merge(other: Accesses): void {
    this.reads += other.reads;
    this.repeats.merge(other.repeats);
    if (other.level > this.level) this.rebuild(other.level, this.table.length);
    this.takeAll(other.table);
  }

  summary(wholeObjects: boolean): WorkingSet | undefined {
    if (this.keys === 0) return undefined;
    const { table, reads, level } = this;
    const first = new Histogram(Precision.fine);
    let bytes = 0;
    for (let at = 0; at < table.length; at += FIELDS) {
      if (table[at + PLACE] === 0) continue;
      first.add(table[at + LATENCY_MS]!);
      bytes += table[at + BYTES]!;
    }
    const estimate = Math.min(reads, this.keys * 2 ** level);
    // A sample without repeats that explains the reads to within its error says that each key was read once.
    const objects = this.repeats.count === 0 && estimate > 0.97 * reads ? reads : estimate;
    return {
      objects,
      bytes: wholeObjects && bytes > 0 ? Math.round((bytes / this.keys) * objects) : undefined,
      readsPerObject: reads / objects,
      estimated: level > 0,
      firstAccessMs: first.latency(),
      repeatAccessMs: this.repeats.latencyIfAny(),
    };
  }

  private take(source: Float64Array, from: number): void {
    const sample = source[from + SAMPLE]!;
    if (Math.clz32(sample) < this.level) return;
    const { table } = this;
    const place = source[from + PLACE]!;
    let at = ((place >>> 1) & (table.length / FIELDS - 1)) * FIELDS;
    while (table[at + PLACE] !== 0 && (table[at + PLACE] !== place || table[at + SAMPLE] !== sample)) {
      at = at + FIELDS === table.length ? 0 : at + FIELDS;
    }
    const known = table[at + PLACE] !== 0;
    const earliest = !known || source[from + START_MS]! < table[at + START_MS]!;
    if (known) this.repeats.add(earliest ? table[at + LATENCY_MS]! : source[from + LATENCY_MS]!, 1 << this.level);
    if (earliest) for (let field = 0; field < FIELDS; field++) table[at + field] = source[from + field]!;
    if (known || ++this.keys * 2 * FIELDS <= table.length) return;
    if (this.keys > MAX_KEYS) this.rebuild(this.level + 1, table.length);
    else this.rebuild(this.level, 2 * table.length);
  }

  private takeAll(table: Float64Array): void {
    for (let at = 0; at < table.length; at += FIELDS) if (table[at + PLACE] !== 0) this.take(table, at);
  }

  private rebuild(level: number, length: number): void {
    const old = this.table;
    this.level = level;
    this.keys = 0;
    this.table = new Float64Array(length);
    this.takeAll(old);
  }
}
