/** A half-open range. */
export interface Span {
  from: number;
  to: number;
}

/** Splits `total` items into `parts` contiguous ranges and returns range `index`. The first ranges get any extras. */
export function share(total: number, parts: number, index: number): Span {
  const edge = (part: number): number => part * Math.floor(total / parts) + Math.min(part, total % parts);
  return { from: edge(index), to: edge(index + 1) };
}

/** The part of `total` that belongs to a range of a group's workers. All the parts add up to `total` exactly. */
export function portion(total: number, workers: Span, allWorkers: number): Span {
  const edge = (worker: number): number => Number((BigInt(total) * BigInt(worker)) / BigInt(allWorkers));
  return { from: edge(workers.from), to: edge(workers.to) };
}

export const lengthOf = (span: Span): number => span.to - span.from;
