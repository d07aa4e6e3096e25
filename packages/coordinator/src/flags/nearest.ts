import { distance } from "fastest-levenshtein";

/** Gives the same result for `concurrent-parts` and `part.concurrent`. */
const wordsOf = (name: string): string =>
  name
    .toLowerCase()
    .split(/[\s._-]+/)
    .map((word) => word.replace(/s$/, ""))
    .sort()
    .join(" ");

/** The candidate that a mistyped name most likely means, if any is close. */
function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const name = typed.slice(0, 100).toLowerCase();
  let best: string | undefined;
  let bestScore = Math.max(name.length >= 4 ? 2 : 1, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const related = name.length >= 4 && (candidate.startsWith(name) || wordsOf(candidate).split(" ").includes(name));
    const score = wordsOf(candidate) === wordsOf(name) ? 0 : Math.min(distance(name, candidate), related ? 1.5 : 100);
    if (score < bestScore) [best, bestScore] = [candidate, score];
  }
  return best;
}

/** A sentence to append to an error, or nothing. */
export function didYouMean(typed: string, candidates: Iterable<string>, prefix = ""): string {
  const meant = nearest(typed, candidates);
  return meant === undefined ? "" : ` Did you mean ${prefix}${meant}?`;
}
