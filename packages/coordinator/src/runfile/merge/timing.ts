import { formatDuration } from "@weft/shared/units/format";
import { hullOf, lengthOf, overlapOf } from "../../analysis/spans";
import type { Warning, Window } from "../../analysis/summary";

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

/** One run's uploads that trail into another's downloads do not make a mixed stage of the two. */
function ranTogether(a: Stretch, b: Stretch): boolean {
  const sharedMs = lengthOf(intersectionOf([a, b]));
  if (a.measured !== b.measured || sharedMs === 0) return false;
  return a.ops.some((op) => b.ops.includes(op)) || sharedMs >= Math.min(lengthOf(a), lengthOf(b)) / 2;
}

/**
 * The time in which all ran, since rates may be added only there. If that is under half of the whole it would not speak
 * for the runs, and the window is the whole: all the work over all the time.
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

/** What a reader of the merged figures must know about how the runs lay in time. */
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
