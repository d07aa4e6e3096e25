/**
 * Holm's adjustment of p-values. Where nothing differs, the chance that any adjusted value falls below a level is at
 * most that level, however many tests there are and however they depend on each other.
 */
export function holmAdjusted(pValues: readonly number[]): number[] {
  const ascending = pValues.toSorted((a, b) => a - b);
  return pValues.map((p) =>
    Math.min(1, Math.max(...ascending.map((other, rank) => (other <= p ? other * (pValues.length - rank) : 0)))),
  );
}
