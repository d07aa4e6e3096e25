import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Cancel, sleepOn } from "@weft/shared/base/clock";
import { UsageError } from "@weft/shared/base/errors";
import { formatDuration } from "@weft/shared/base/format";
import { parseDuration } from "@weft/shared/base/parse";
import type { Plan } from "@weft/shared/plan/plan";
import type { Note } from "@weft/shared/records/notes";
import { listFlag } from "../flags/flag";
import { secrets } from "../output/secrets";
import { printNotice } from "../output/terminal";
import type { LiveRun, RunObserver } from "../run/observer";

/** How long the report waits for commands that are still running, since their exit status is part of the verdict. */
const LAST_WAIT_MS = 5000;

/** The command reaches the shell in an environment variable, since any user can read a process's arguments. */
const RUN_VARIABLE =
  process.platform === "win32" ? "%WEFT_AT_COMMAND%" : 'eval "unset WEFT_AT_COMMAND; $WEFT_AT_COMMAND"';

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
  private cancel?: Cancel;
  /** Each settles when its command ends. */
  private readonly running = new Map<Promise<unknown>, string>();

  constructor(commands: TimedCommand[]) {
    this.waiting = commands.toSorted((a, b) => a.afterMs - b.afterMs);
  }

  start(run: LiveRun): void {
    this.run = run;
  }

  note(note: Note): void {
    if (note.type !== "window" || this.cancel || this.run?.plan.stages[note.stage]?.phase !== "measured") return;
    this.cancel = this.run.clock.after(0, () => this.launchDue(note.startMs));
  }

  async ending(): Promise<void> {
    const { run, running } = this;
    this.cancel?.();
    if (!run) return;
    const allEnded = new AbortController();
    void Promise.all(running.keys()).then(() => allEnded.abort());
    await sleepOn(run.clock, LAST_WAIT_MS, allEnded.signal);
    for (const shown of running.values()) {
      const message = `The command ${shown} was still running after the run, so weft cannot tell whether it worked. End a command with & to leave a server running.`;
      run.note({ type: "warning", code: "command-running", message });
    }
    // A restart that never ran leaves a node down, which the user must know.
    for (const message of this.takeUnrun()) run.note({ type: "warning", code: "command-not-run", message });
    this.close();
  }

  leaving(): void {
    for (const message of this.takeUnrun()) printNotice(message);
  }

  close(): void {
    this.cancel?.();
    this.run = undefined;
  }

  private takeUnrun(): string[] {
    return this.waiting
      .splice(0)
      .map(
        ({ afterMs, program }) =>
          `The run ended before ${formatDuration(afterMs)}, so this --at command did not run: ${program}`,
      );
  }

  private launchDue(startMs: number): void {
    while (this.run && this.waiting.length > 0) {
      const waitMs = startMs + this.waiting[0]!.afterMs - this.run.nowMs();
      if (waitMs > 0) {
        this.cancel = this.run.clock.after(waitMs, () => this.launchDue(startMs));
        return;
      }
      this.launch(this.run, this.waiting.shift()!);
    }
  }

  private launch(run: LiveRun, { command, program, afterMs }: TimedCommand): void {
    const shown = `"${program}" at ${formatDuration(afterMs)}`;
    run.note({ type: "event", atMs: run.nowMs(), code: "command", message: program });
    const failed = (how: string): void => {
      const message = `The command ${shown} ${how}.`;
      if (this.run) this.run.note({ type: "warning", code: "command-failed", message });
      else printNotice(message);
    };
    // Detached, so that a server which the command restarts survives weft's exit and Ctrl-C. Stdout is reserved for the
    // report.
    const child = spawn(RUN_VARIABLE, {
      env: { ...process.env, WEFT_AT_COMMAND: command },
      shell: true,
      detached: true,
      stdio: ["ignore", 2, 2],
    });
    child.unref();
    const ended: Promise<unknown> = once(child, "exit")
      .then(
        ([status, signal]) =>
          status === 0 || failed(signal ? `was ended by ${signal}` : `exited with status ${status}`),
        (error) => failed(`could not start: ${error.message}`),
      )
      .finally(() => this.running.delete(ended));
    this.running.set(ended, shown);
  }
}

export interface TimedCommand {
  /** From the start of the measured time. */
  afterMs: number;
  command: string;
  /** The only part of the command that is stored or printed, since its arguments may hold a password. */
  program: string;
}

/** The first word after any plain `NAME=VALUE`, or `sh` if the command is too complex to parse. */
function programOf(command: string): string {
  const word = /^(?:[A-Za-z_]\w*=(?:'[^']*'|"[^"\\`$]*"|[^\s'"\\`()])*\s+)*([\w./+-]+)(?:[\s;&|<>]|$)/.exec(
    command,
  )?.[1];
  return secrets.quoted(word?.split("/").at(-1) || "sh");
}

function parseTimedCommand(text: string): TimedCommand {
  const [, time, command] = /^([^:]*):\s*(\S.*)$/s.exec(text) ?? [];
  if (time === undefined || command === undefined)
    throw new UsageError("Write TIME:COMMAND, as in '30s:systemctl stop minio'.");
  return { afterMs: parseDuration(time), command, program: programOf(command) };
}

export const timedCommandFlag = {
  at: listFlag("TIME:COMMAND", parseTimedCommand, {
    help: "Run a shell command here, this long into the measured time, and mark the timeline; repeatable.",
    stored: (text) => `${text.split(":")[0]}:${parseTimedCommand(text).program}`,
  }),
};
