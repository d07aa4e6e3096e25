// The bytes of weft's objects. Data sets are verified against them years later, so a change needs a new version.
import { mix, mixWide, toUnit } from "@weft/shared/base/random";
import type { ContentLaw } from "@weft/shared/plan/object-set";
import type { Content } from "./content";
import { allocateSlab, generateBlock, type Slab } from "./slab";

export const BLOCK_BYTES = 4096;
/** Each block reads one window from each half of the table. Both halves fit in the L1 cache. */
const HALF_TABLE_BYTES = 8192 + BLOCK_BYTES;
/** Duplicates come from only this many blocks, so that a few megabytes already show the requested ratio. */
const COMMON_BLOCKS = 8;

const table = allocateSlab(2 * HALF_TABLE_BYTES);
for (let at = 0; at < table.length; at += 4) table.writeInt32LE(mix(mix(0x77656674, at), at), at);
const edge = allocateSlab(BLOCK_BYTES);
const firstHalf = table.byteOffset;
const secondHalf = firstHalf + HALF_TABLE_BYTES;

/** An object's bytes: a function of its name and generation alone, so a longer object begins like a shorter one. */
export class GeneratedContent implements Content {
  private readonly high: number;
  private readonly low: number;

  constructor(
    name: string,
    generation: number,
    readonly size: number,
    private readonly law: ContentLaw,
  ) {
    // Two `mixText` hashes in one loop, so that the processor can run them in parallel.
    let high = mixWide(1, generation);
    let low = mixWide(2, generation);
    for (let at = 0; at < name.length; at++) {
      high = mix(high, name.charCodeAt(at));
      low = mix(low, name.charCodeAt(at));
    }
    this.high = high;
    this.low = low;
  }

  read(offset: number, length: number, into: Slab, at: number): void {
    if (this.law.zeros) {
      into.fill(0, at, at + length);
      return;
    }
    const address = into.byteOffset;
    for (let done = 0; done < length; ) {
      const block = Math.floor((offset + done) / BLOCK_BYTES);
      const within = offset + done - block * BLOCK_BYTES;
      const step = Math.min(length - done, BLOCK_BYTES - within);
      if (step === BLOCK_BYTES) {
        this.writeBlock(block, into, at + done, address);
      } else {
        this.writeBlock(block, edge, 0, edge.byteOffset);
        edge.copy(into, at + done, within, within + step);
      }
      done += step;
    }
  }

  private writeBlock(block: number, into: Slab, at: number, slabAddress: number): void {
    const { compressRatio, dedupeRatio } = this.law;
    let high = mix(this.high, block);
    let low = mix(this.low, block ^ high);
    if (dedupeRatio > 1 && toUnit(mix(high, low), low) * dedupeRatio >= 1) {
      high = mix(0, (high >>> 0) % COMMON_BLOCKS);
      low = mix(1, high);
    }
    const windows = mix(low, high);
    // Multiples of 16 keep the loads aligned.
    const first = firstHalf + (windows & 0x1ff0);
    const second = secondHalf + ((windows >>> 16) & 0x1ff0);
    generateBlock(slabAddress + at, first, second, high, low, mix(high, windows), mix(windows, low));
    if (compressRatio > 1) into.fill(0, at + randomBytesPerBlock(compressRatio), at + BLOCK_BYTES);
  }
}

/** A compressor spends about three bytes on each run of zeros. */
const randomBytesPerBlock = (compressRatio: number): number => Math.round(BLOCK_BYTES / compressRatio) - 3;
