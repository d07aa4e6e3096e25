import { mix, mixText, mixWide, toUnit } from "@weft/shared/base/random";
import { LIMITS } from "@weft/shared/plan/limits";
import { bucketOf, namerOf } from "@weft/shared/plan/object-keys";
import type { ComputedKeys, SizeLaw } from "@weft/shared/plan/object-set";
import { sizeAt } from "@weft/shared/plan/object-sizes";
import type { Span } from "@weft/shared/plan/share";
import type { Picker } from "./access";
import type { KeySource, ObjectRef } from "./source";

/** Names and sizes a computed set's objects. */
export class ComputedSet {
  private readonly idHash: number;
  private readonly nameOf: (index: number) => string;
  /** New keys come from a range of this thread's own, above any set's count. */
  readonly firstNewIndex: number;

  constructor(
    readonly keys: ComputedKeys,
    private readonly sizes: SizeLaw,
    agentIndex: number,
    threadIndex: number,
  ) {
    this.idHash = mixText(0, keys.id);
    this.nameOf = namerOf(keys);
    this.firstNewIndex = (agentIndex * LIMITS.threadsPerAgent + threadIndex + 1) * LIMITS.objects;
  }

  objectAt(index: number, generation: number, slot: number, versionId?: string): ObjectRef {
    const key = this.nameOf(index);
    const hash = mix(mixWide(this.idHash, index), generation);
    const size = sizeAt(this.sizes, toUnit(hash, mix(hash, index | 0)));
    return { bucket: bucketOf(this.keys, index), key, versionId, size, contentName: key, generation, index, slot };
  }

  /** The object indices at the given positions in the list of objects that a fill must write. */
  *unwritten(positions: Span): Generator<number, undefined> {
    let position = 0;
    for (const [from, to] of this.unwrittenRanges) {
      const end = Math.min(to, from + positions.to - position);
      for (let index = from + Math.max(0, positions.from - position); index < end; index++) yield index;
      position += to - from;
    }
  }

  get unwrittenCount(): number {
    return this.unwrittenRanges.reduce((sum, [from, to]) => sum + to - from, 0);
  }

  private get unwrittenRanges(): [number, number][] {
    return this.keys.unwritten ?? [[0, this.keys.count]];
  }
}

/** A set that nothing changes needs no ledger: any thread may read any object. */
export function unchangingSource(set: ComputedSet, pick: Picker): KeySource {
  const nothing = (): undefined => undefined;
  return {
    toRead() {
      const index = set.keys.count > 0 ? pick(0, set.keys.count) : -1;
      return index < 0 ? undefined : set.objectAt(index, 0, index);
    },
    wasRead: nothing,
    toWrite: nothing,
    wasWritten: nothing,
    toDelete: nothing,
    wasDeleted: nothing,
  };
}
