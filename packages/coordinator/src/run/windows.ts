import type { Stage } from "@weft/shared/plan/stage";
import type { Outcome } from "@weft/shared/protocol/messages";
import type { Note, NoteOf } from "@weft/shared/records/notes";

export type Window = NoteOf<"window">;

/** Each group's measured time, for a stage that starts at `startMs`. */
export const windowsOf = ({ groups }: Stage, stage: number, startMs: number): Window[] =>
  groups.map(({ warmupMs, stop: { durationMs } }, group) => ({
    type: "window",
    stage,
    group,
    startMs: startMs + warmupMs,
    ...(durationMs === undefined ? {} : { endMs: startMs + warmupMs + durationMs }),
  }));

/** The notes that replace those of the windows that a stop cuts short. */
export const windowsCutAt = (windows: Window[], stopMs: number): Window[] =>
  windows
    .filter(({ endMs }) => endMs !== undefined && endMs > stopMs)
    .map((window) => ({ ...window, endMs: Math.max(window.startMs, stopMs) }));

/** The notes for timed groups whose work ran out on every agent before their time did. */
export function windowsEndedByLimit(windows: Window[], outcomesByAgent: Outcome[][]): Window[] {
  return windows.flatMap(({ endMs, ...window }) => {
    const ends = outcomesByAgent.map((outcomes) => outcomes[window.group]?.endedBy).filter((end) => end !== "idle");
    return endMs !== undefined && ends.length > 0 && ends.every((end) => end === "limit") ? window : [];
  });
}

/** Says so if a limit held the load below what was asked for. */
export function limitWarnings({ name, groups }: Stage, outcomesByAgent: Outcome[][]): Note[] {
  if (outcomesByAgent.flat().some(({ hitWriteLimit }) => hitWriteLimit)) {
    const message = `Stage "${name}" stopped writing at its limit of bytes (--max-bytes).`;
    return [{ type: "warning", code: "max-bytes", message }];
  }
  const thinned = groups.some((_, group) => {
    const outcomes = outcomesByAgent.map((ofAgent) => ofAgent[group]);
    return outcomes.some((each) => each?.someLimited) && outcomes.some((each) => each?.endedBy === "time");
  });
  const message = `In stage "${name}" some workers ran out of objects or requests while others went on, so the load fell before the time was up and the rates are too low. Use more of them, or a shorter time.`;
  return thinned ? [{ type: "warning", code: "load-thinned", message }] : [];
}

/** What one agent's outcomes add to its records. */
export function outcomeNotes(agent: string, stage: number, outcomes: Outcome[]): Note[] {
  return outcomes.flatMap(({ unmade, uncertain }, group): Note[] => [
    ...(unmade > 0 ? [{ type: "unmade", agent, stage, group, count: unmade } as const] : []),
    ...(uncertain > 0 ? [{ type: "uncertain", agent, count: uncertain } as const] : []),
  ]);
}

/** When the last group stops starting requests, if every group is bound by time. */
export function scheduledEndMs({ groups }: Stage, windows: Window[]): number | undefined {
  const ends = windows.map(({ endMs = Number.POSITIVE_INFINITY, group }) => endMs + groups[group]!.cooldownMs);
  return ends.every(Number.isFinite) ? Math.max(...ends) : undefined;
}

/** The window notes in force: each group's latest. */
export class WindowBook {
  private readonly latest = new Map<string, Window>();

  note(note: Note): void {
    if (note.type === "window") this.latest.set(`${note.stage}/${note.group}`, note);
  }

  ofStage(stage: number | undefined): Window[] {
    return [...this.latest.values()].filter((window) => window.stage === stage);
  }

  /** A paced stage is over at its last arrival, before its window is. Readers cut windows at this note, so it waits. */
  endNote(nowMs: number): NoteOf<"end"> {
    const atMs = [...this.latest.values()].reduce((last, { endMs = 0 }) => Math.max(last, endMs), nowMs);
    return { type: "end", atMs: Math.ceil(atMs) };
  }
}
