import type { Plan } from "@weft/shared/plan/plan";
import type { RecordBatch } from "@weft/shared/records/batch";
import type { Note } from "@weft/shared/records/notes";
import type { RunSink } from "@weft/shared/records/sink";
import { printable } from "@weft/shared/text";
import { createLogUpdate } from "log-update";
import { printNotice, printToStderr } from "../output/terminal";
import type { RunClock } from "./clock";
import { Gauge } from "./gauge";

const REDRAW_MS = 250;
const PLAIN_LINE_MS = 5000;
const BAR_CELLS = 24;

const TITLES = { prepare: "Preparing", measured: "Running", audit: "Auditing" } as const;

function bar(fraction: number): string {
  const filled = Math.round(fraction * BAR_CELLS);
  return "█".repeat(filled) + "░".repeat(BAR_CELLS - filled);
}

/** Shows on stderr what the run is doing: redrawn in place on a terminal, and as a plain line now and then off one. */
export class Progress implements RunSink {
  private readonly screen?: ReturnType<typeof createLogUpdate>;
  private timer?: NodeJS.Timeout;
  private title = "";
  private detail = "";
  private lastLine = "";
  private gauge?: Gauge;

  constructor(
    private readonly clock: RunClock,
    private readonly quiet: boolean,
  ) {
    // Hiding the cursor would install signal handlers of the library's own.
    if (process.stderr.isTTY && process.env.TERM !== "dumb") {
      this.screen = createLogUpdate(process.stderr, { showCursor: true });
    }
  }

  /** Work without records. Called again with the same title, it only updates the detail. */
  task(title: string, detail = ""): void {
    this.detail = detail;
    if (title !== this.title) this.begin(title);
  }

  stage(plan: Plan, index: number, startMs: number, endMs: number | undefined): void {
    const { phase, name } = plan.stages[index]!;
    const title = name === phase ? TITLES[phase] : `${TITLES[phase]} ${printable(name)}`;
    this.begin(title, new Gauge(plan, index, startMs, endMs));
  }

  /** Leaves the last figures on show. Agents may meet a deadline at `reachedMs` a moment before this clock does. */
  finish(reachedMs: number = 0): void {
    if (!this.quiet) this.draw(Math.max(reachedMs, this.clock.nowMs()));
    this.screen?.done();
    this.clear();
  }

  batch(batch: RecordBatch): void {
    if (!this.quiet) this.gauge?.add(batch);
  }

  note(note: Note): void {
    if (note.type !== "event" || this.quiet) return;
    this.notice(note.code === "command" ? `Starting the --at command ${note.message}.` : note.message);
  }

  /** A line that stays, even when progress is off. */
  notice(message: string): void {
    this.screen?.clear();
    printNotice(message);
  }

  /** Shows nothing until the next task or stage, so that other output can use the terminal. */
  clear(): void {
    clearInterval(this.timer);
    this.screen?.clear();
    this.title = "";
    this.gauge = undefined;
  }

  private begin(title: string, gauge?: Gauge): void {
    this.clear();
    this.title = title;
    this.gauge = gauge;
    if (this.quiet) return;
    this.timer = setInterval(() => this.draw(), this.screen ? REDRAW_MS : PLAIN_LINE_MS);
    this.draw();
  }

  private draw(nowMs: number = this.clock.nowMs()): void {
    const { screen, title, gauge } = this;
    const fraction = gauge?.fraction(nowMs);
    const share = fraction === undefined ? "" : `${screen ? ` ${bar(fraction)}` : ""} ${Math.floor(fraction * 100)}%`;
    const detail = gauge?.figures(nowMs) ?? this.detail;
    if (screen) screen(`${title}${share}${detail && `${gauge ? "\n " : ":"} ${detail}`}`);
    else this.printPlain(`${title}${share}${detail && `: ${detail}`}\n`);
  }

  private printPlain(line: string): void {
    if (line !== this.lastLine) printToStderr(line);
    this.lastLine = line;
  }
}
