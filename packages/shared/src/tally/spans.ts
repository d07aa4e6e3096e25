import { greatestOf, leastOf, sumOf } from "../base/collections";
import type { Window } from "./figures";

/** Holds nothing until it is stretched. */
export const noSpan = (): Window => ({ startMs: Infinity, endMs: -Infinity });

export const lengthOf = ({ startMs, endMs }: Window): number => Math.max(0, endMs - startMs);

export const overlapOf = (a: Window, b: Window): Window => ({
  startMs: Math.max(a.startMs, b.startMs),
  endMs: Math.min(a.endMs, b.endMs),
});

/** From the first start to the last end; 0 to 0 for nothing. */
export function hullOf(spans: Window[]): Window {
  const startMs = leastOf(spans, (span) => span.startMs);
  return startMs === Infinity ? { startMs: 0, endMs: 0 } : { startMs, endMs: greatestOf(spans, (span) => span.endMs) };
}

/** Joins the items whose spans overlap, or lie less than `gapMs` apart, directly or through others. */
export function chainsOf<Item>(items: Item[], spanOf: (item: Item) => Window, gapMs: number = 0): Item[][] {
  const chains: Item[][] = [];
  let endMs = -Infinity;
  for (const item of items.toSorted((a, b) => spanOf(a).startMs - spanOf(b).startMs)) {
    if (spanOf(item).startMs >= endMs + gapMs) chains.push([]);
    chains.at(-1)!.push(item);
    endMs = Math.max(endMs, spanOf(item).endMs);
  }
  return chains;
}

export const unionOf = (spans: Window[], gapMs: number = 0): Window[] =>
  chainsOf(spans, (span) => span, gapMs).map(hullOf);

export const perSecond = (amount: number, overMs: number): number => (overMs > 0 ? (amount * 1000) / overMs : 0);

/** The time that lies in one of `spans` and in one of `windows`. Neither list may overlap itself. */
export const sharedMsOf = (spans: Window[], windows: Window[]): number =>
  sumOf(spans, (span) => sumOf(windows, (window) => lengthOf(overlapOf(span, window))));
