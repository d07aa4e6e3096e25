/** A half-open range. */
export interface Span {
  from: number;
  to: number;
}

/** Part `index` of `total` things cut into `parts` contiguous runs. The first parts take one extra each. */
export function share(total: number, parts: number, index: number): Span {
  const edge = (part: number): number => part * Math.floor(total / parts) + Math.min(part, total % parts);
  return { from: edge(index), to: edge(index + 1) };
}

/** The part of `total` that falls to some of a group's workers. The parts of all workers add up to it exactly. */
export function portion(total: number, workers: Span, allWorkers: number): Span {
  const edge = (worker: number): number => Number((BigInt(total) * BigInt(worker)) / BigInt(allWorkers));
  return { from: edge(workers.from), to: edge(workers.to) };
}

export const lengthOf = (span: Span): number => span.to - span.from;
