/** Uniform in [0, 1). */
export type Random = () => number;

/** A 32-bit mixing step. Stored objects' sizes and bytes derive from it, so it must never change. */
export function mix(state: number, value: number): number {
  let hash = (Math.imul(state, 0x9e3779b1) + value + 0x7f4a7c15) | 0;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** Mixes in an integer of up to 53 bits. */
export const mixWide = (state: number, value: number): number => mix(mix(state, value | 0), (value / 2 ** 32) | 0);

export function mixText(state: number, text: string): number {
  let hash = state;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** Two 32-bit hashes as a number in [0, 1) with 53 bits. */
export const toUnit = (high: number, low: number): number => ((high >>> 0) * 2 ** 21 + (low >>> 11)) / 2 ** 53;

/** A repeatable stream of numbers. Each list of seeds gives a different stream. */
export function seededRandom(...seeds: number[]): Random {
  const first = seeds.reduce(mixWide, 1);
  const second = seeds.reduce(mixWide, 2);
  let counter = 0;
  return () => {
    const high = mix(mixWide(first, counter++), second);
    return toUnit(high, mix(high, counter | 0));
  };
}
