import type { Random } from "@weft/shared/base/random";
import type { LiteralKeys, NamePattern, Selector, SizeLaw } from "@weft/shared/plan/object-set";
import { pickFromRanges, sizeAt, sizeByName } from "@weft/shared/plan/object-sizes";
import { lengthOf, type Span, share } from "@weft/shared/plan/share";
import { type Placement, partOf } from "./placement";
import { type KeySource, type ObjectRef, UNKNOWN_SIZE } from "./source";

function spanOf(selector: Selector | undefined): Span {
  const { min, max } = selector?.kind === "random" ? selector.ranges[0]! : (selector ?? { min: 0, max: 0 });
  return { from: min, to: max + 1 };
}

const nameOf = ({ prefix, selector, suffix }: NamePattern, number: number): string =>
  `${prefix}${selector ? number : ""}${suffix}`;

/** Draws a pattern's next number for a worker. */
function drawerOf(
  { selector, divided }: NamePattern,
  placement: Placement,
  random: Random,
): (worker: number) => number {
  const whole = spanOf(selector);
  if (!divided) {
    if (selector?.kind === "random") return () => pickFromRanges(selector.ranges, random());
    // An agent's threads take turns along one sequence without sharing a counter.
    let turn = 0;
    return () => whole.from + ((placement.rank + placement.threads * turn++) % lengthOf(whole));
  }
  // With more workers than values, several workers share a value.
  const slices = Math.min(placement.allWorkers, lengthOf(whole));
  const turns = new Map<number, number>();
  const sliceOf = (worker: number): Span => share(lengthOf(whole), slices, worker % slices);
  const hasMadePass = (worker: number): boolean => (turns.get(worker) ?? 0) >= lengthOf(sliceOf(worker));
  let laggard = placement.workers.from;
  // A thread's workers share one operation count, so a fast worker helps to finish a slow worker's first pass.
  // Otherwise some values would be skipped.
  const standInFor = (worker: number): number => {
    if (selector?.kind !== "sequence" || !hasMadePass(worker)) return worker;
    while (laggard < placement.workers.to && hasMadePass(laggard)) laggard++;
    return laggard < placement.workers.to ? laggard : worker;
  };
  return (caller) => {
    const worker = standInFor(caller);
    const slice = sliceOf(worker);
    const turn = turns.get(worker) ?? 0;
    turns.set(worker, turn + 1);
    const step = selector?.kind === "random" ? Math.floor(random() * lengthOf(slice)) : turn % lengthOf(slice);
    return whole.from + slice.from + step;
  };
}

type NumberSource = (worker: number) => [bucket: number, object: number] | undefined;

function onePass({ bucket, object }: LiteralKeys, { positions }: Placement): NumberSource {
  const buckets = spanOf(bucket.selector);
  const objects = spanOf(object.selector);
  const own = partOf(lengthOf(buckets) * lengthOf(objects), positions);
  let next = own.from;
  return () => {
    if (next === own.to) return undefined;
    const at = next++;
    return [buckets.from + (at % lengthOf(buckets)), objects.from + Math.floor(at / lengthOf(buckets))];
  };
}

/** Keys that the user named explicitly. Nothing is tracked: the user is responsible for which of them exist. */
export function literalSource(keys: LiteralKeys, sizes: SizeLaw, placement: Placement, random: Random): KeySource {
  const drawBucket = drawerOf(keys.bucket, placement, random);
  const drawObject = drawerOf(keys.object, placement, random);
  const draw: NumberSource = keys.onePass
    ? onePass(keys, placement)
    : (worker) => [drawBucket(worker), drawObject(worker)];
  const next = (worker: number, sizesOf: (name: string) => number[]): ObjectRef | undefined => {
    const numbers = draw(worker);
    if (!numbers) return undefined;
    const bucket = nameOf(keys.bucket, numbers[0]);
    const key = nameOf(keys.object, numbers[1]);
    const contentName = `${bucket}/${key}`;
    const [size = UNKNOWN_SIZE, ...otherSizes] = sizesOf(contentName);
    return { bucket, key, versionId: undefined, size, otherSizes, contentName, generation: 0, slot: 0 };
  };
  const stored = (name: string): number[] => keys.writtenSizes.map((law) => sizeByName(law, name));
  const fresh = (name: string): number[] => [keys.sizeByName ? sizeByName(sizes, name) : sizeAt(sizes, random())];
  return {
    toRead: (worker) => next(worker, stored),
    wasRead: () => {},
    toWrite: (worker) => next(worker, fresh),
    wasWritten: () => {},
    toDelete: (worker) => next(worker, stored),
    wasDeleted: () => {},
  };
}
