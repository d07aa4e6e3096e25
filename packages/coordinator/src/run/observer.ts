import type { Clock } from "@weft/shared/clock";
import type { ExitStatus } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import type { Note } from "@weft/shared/records/notes";
import type { RunSink } from "@weft/shared/records/sink";
import type { Summary } from "../analysis/summary";

/** A run in progress. */
export interface LiveRun {
  /** With its secrets as last renewed, and the region that the preflight found. */
  readonly plan: Plan;
  readonly file: string;
  /** For saving files beside the run file. */
  readonly files: {
    save(suffix: ".profiles.zip", pieces: Uint8Array[]): Promise<string>;
    saveSummary(document: object): Promise<string>;
  };
  /** For timers. Its time is `nowMs()`. */
  readonly clock: Clock;
  /** Milliseconds from the run's origin. */
  nowMs(): number;
  /** The figures so far. Costs milliseconds, so ask about once a second. */
  summary(): Summary;
  /** Adds a note to the file, the report and every observer. */
  note(note: Note): void;
  /** Ends the measured stage now, as if its time were up, and marks the timeline with the reason. */
  endStage(code: string, message: string): void;
}

export interface RunResult {
  summary: Summary;
  /** Absent if nothing could be saved. */
  file?: string;
  /** Stopped by a signal: a caller with more runs to make should not start them. */
  interrupted: boolean;
  /** What the summary's checks come to. */
  exitStatus: ExitStatus;
}

/** A feature that follows a run without being part of its state machine. */
export interface RunObserver extends Partial<RunSink> {
  /** After set-up and before any load or note. Throwing refuses the run. */
  start?(run: LiveRun): Promise<void> | void;
  /** The load is over, and the file still takes notes. */
  ending?(): Promise<void> | void;
  /** After the file is closed and before cleanup. */
  finish?(result: RunResult): Promise<void> | void;
  /** Cleanup failed, which the file and the verdict now say too. */
  cleanupFailed?(result: RunResult): Promise<void> | void;
  /** A second signal ends the process now. */
  leaving?(): void;
  /** The run's objects are gone. */
  cleanedUp?(): void;
  /** Last, however the run ended. */
  close?(): Promise<void> | void;
}
