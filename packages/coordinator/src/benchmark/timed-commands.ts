import { spawn } from "node:child_process";
import { UsageError } from "@weft/shared/errors";
import type { Plan } from "@weft/shared/plan/plan";
import { secretsOf } from "@weft/shared/plan/secrets";
import type { Note } from "@weft/shared/records/notes";
import { scrub } from "@weft/shared/text";
import { formatDuration } from "@weft/shared/units/format";
import { printNotice } from "../cli/notice";
import type { LiveRun, RunObserver } from "../run/observer";
import type { TimedCommand } from "./run-flags";

/** A timer cannot wait longer than about 24 days. */
const MAX_WAIT_MS = 86_400_000;

/** Refuses a command that would be due only after the run. */
export function checkTimes(commands: TimedCommand[], plan: Plan): void {
  const measured = plan.stages.filter(({ phase }) => phase === "measured");
  if (measured.length !== 1) return;
  const durationMs = Math.max(...measured[0]!.groups.map(({ stop }) => stop.durationMs ?? Number.POSITIVE_INFINITY));
  const late = commands.find(({ afterMs }) => afterMs >= durationMs);
  if (late) {
    throw new UsageError(
      `--at ${formatDuration(late.afterMs)} is not within the run's ${formatDuration(durationMs)}. Raise --duration.`,
    );
  }
}

/** `--at`: runs shell commands on this machine at their times, and marks the timeline. */
export class TimedCommands implements RunObserver {
  private readonly waiting: TimedCommand[];
  private run?: LiveRun;
  private timer?: NodeJS.Timeout;

  constructor(commands: TimedCommand[]) {
    this.waiting = commands.toSorted((a, b) => a.afterMs - b.afterMs);
  }

  start(run: LiveRun): void {
    this.run = run;
  }

  note(note: Note): void {
    if (note.type !== "window" || this.timer || this.run?.plan.stages[note.stage]?.phase !== "measured") return;
    this.timer = setTimeout(() => this.launchDue(note.startMs));
  }

  ending(): void {
    // A restart that never ran leaves a node down, which the user must know.
    for (const { afterMs, command } of this.waiting) {
      const message = `The run ended before ${formatDuration(afterMs)}, so this did not run: ${this.shown(command)}`;
      this.run?.note({ type: "warning", code: "command-not-run", message });
    }
    this.close();
  }

  close(): void {
    clearTimeout(this.timer);
    this.run = undefined;
  }

  private shown(command: string): string {
    return scrub(command, this.run ? secretsOf(this.run.plan.target) : []);
  }

  private launchDue(startMs: number): void {
    while (this.run && this.waiting.length > 0) {
      const waitMs = startMs + this.waiting[0]!.afterMs - this.run.nowMs();
      if (waitMs > 0) {
        this.timer = setTimeout(() => this.launchDue(startMs), Math.min(waitMs, MAX_WAIT_MS));
        return;
      }
      this.launch(this.run, this.waiting.shift()!.command);
    }
  }

  private launch(run: LiveRun, command: string): void {
    const shown = this.shown(command);
    run.note({ type: "event", atMs: run.nowMs(), code: "command", message: shown });
    const failed = (how: string): void => {
      const message = `The command "${shown}" ${how}.`;
      if (this.run) this.run.note({ type: "warning", code: "command-failed", message });
      else printNotice(message);
    };
    // Detached, so that a server which the command restarts outlives weft and a Ctrl-C. Stdout is the report's alone.
    spawn(command, { shell: true, detached: true, stdio: ["ignore", 2, 2] })
      .on("error", (error) => failed(`could not start: ${error.message}`))
      .on(
        "exit",
        (status, signal) => status === 0 || failed(signal ? `was ended by ${signal}` : `exited with status ${status}`),
      )
      .unref();
  }
}
