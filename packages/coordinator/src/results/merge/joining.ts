import { formatDuration } from "@weft/shared/base/format";
import type { Sources } from "@weft/shared/records/notes";
import type { Warning, Window } from "@weft/shared/tally/figures";
import { hullOf, lengthOf, overlapOf } from "@weft/shared/tally/spans";
import { jointChecks } from "../checks/checks";
import { type LoadedSummary, toolsOf } from "../summary/summary";

/** Operations that one run did over one window, in epoch milliseconds. */
export interface Stretch extends Window {
  ops: string[];
  measured: boolean;
}

/** Stretches that ran side by side, and the window that their joint rates are taken over. */
export interface Joined<Member extends Stretch> {
  members: Member[];
  window: Window;
}

const intersectionOf = (windows: Window[]): Window => windows.reduce(overlapOf);

/** One run's uploads may overlap slightly with another run's downloads. That does not make them one mixed stage. */
function ranTogether(a: Stretch, b: Stretch): boolean {
  const sharedMs = lengthOf(intersectionOf([a, b]));
  if (a.measured !== b.measured || sharedMs === 0) return false;
  return a.ops.some((op) => b.ops.includes(op)) || sharedMs >= Math.min(lengthOf(a), lengthOf(b)) / 2;
}

/**
 * The time in which all runs were active, since rates can be added only there. If that is less than half of the total
 * span, it is not representative, so the total span is used: all the work over all the time.
 */
export function jointWindow(windows: Window[]): Window {
  const [shared, whole] = [intersectionOf(windows), hullOf(windows)];
  return lengthOf(shared) >= lengthOf(whole) / 2 ? shared : whole;
}

/** In order of time. */
export function joinStretches<Member extends Stretch>(stretches: Member[]): Joined<Member>[] {
  let sets: Member[][] = [];
  for (const stretch of stretches) {
    const touched = sets.filter((set) => set.some((other) => ranTogether(stretch, other)));
    sets = [...sets.filter((set) => !touched.includes(set)), [...touched.flat(), stretch]];
  }
  return sets
    .map((members) => ({ members, window: jointWindow(members) }))
    .sort((a, b) => a.window.startMs - b.window.startMs);
}

/** Runs that were started by hand overlap by less than this. */
const WELL_ALIGNED = 0.95;

/** Warnings about how well the merged runs overlapped in time. */
export function timingWarnings(joined: Joined<Stretch>[], runs: number): Warning[] {
  const measured = joined.filter(({ members }) => members[0]!.measured);
  const warnings = measured.flatMap(({ members, window }): Warning[] => {
    const sharedMs = lengthOf(intersectionOf(members));
    const wholeMs = lengthOf(hullOf(members));
    if (sharedMs >= WELL_ALIGNED * wholeMs) return [];
    const basis = lengthOf(window) === sharedMs ? "that shared time" : "the whole time, and understate the joint peak";
    const message = `The merged runs all ran together for ${formatDuration(sharedMs)} of ${formatDuration(wholeMs)}. Rates are over ${basis}.`;
    return [{ code: "merge-overlap", message }];
  });
  if (measured.some(({ members }) => members.length < runs)) {
    const message =
      "The merged runs did not all run at the same time. Rates from different times are averaged, not added.";
    warnings.push({ code: "merge-apart", message });
  }
  return warnings;
}

/**
 * For each run, its clients' names in the merged file. A name that an earlier run uses gets this run's number added.
 */
export function uniqueNames(namesByRun: Iterable<string>[]): Map<string, string>[] {
  const taken = new Set<string>();
  return namesByRun.map((names, run) => {
    const renamed = new Map<string, string>();
    for (const name of names) {
      let unique = name || `run-${run + 1}`;
      while (taken.has(unique)) unique += `/${run + 1}`;
      taken.add(unique);
      renamed.set(name, unique);
    }
    return renamed;
  });
}

function readsWholeObjects({ operations: { GET }, warp }: LoadedSummary): boolean {
  const isRanged =
    warp && (warp.command === "multipart" || warp.settings.range === "true" || warp.settings["range-size"]);
  return !GET || (GET.workingSet?.bytes !== undefined && !isRanged);
}

/** What a merged file must keep of its runs, since it has no plan. */
export const sourcesOfMerge = (runs: LoadedSummary[]): Sources => ({
  tools: [...new Set(runs.flatMap(toolsOf))],
  wholeReads: runs.every(readsWholeObjects),
  checks: jointChecks(runs),
});
