import { monotonicMs } from "@weft/shared/base/clock";
import { Exit, WeftError } from "@weft/shared/base/errors";
import { onStopSignal } from "./signals";

/** `timeout` and npm forward a signal that the whole process group also got. Signals this close count as one. */
const ECHO_MS = 20;

/** Why a run ends before its plan does: a signal or a failure, whichever comes first. */
export class Halt {
  private static readonly open = new Set<Halt>();
  private readonly stopListening: () => void;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private interruptedAtMs?: number;

  /** `onSignal` is told of each signal. After the second, the process exits. */
  constructor(private readonly onSignal: (isSecond: boolean) => void) {
    this.stopListening = onStopSignal(this.interrupt);
    Halt.open.add(this);
  }

  /** Ends every run in progress for an exception that nothing caught, and says whether there was one. */
  static failAll(error: unknown): boolean {
    for (const halt of Halt.open) halt.fail(error);
    return Halt.open.size > 0;
  }

  get interrupted(): boolean {
    return this.interruptedAtMs !== undefined;
  }

  fail(error: unknown): void {
    this.controller.abort(error);
  }

  /** Resolves with the work's result. If the run is halted first, throws the reason without waiting for the work. */
  async race<Result>(work: Promise<Result>): Promise<Result> {
    const { signal } = this;
    let onAbort = (): void => {};
    const halted = new Promise<never>((_resolve, reject) => {
      onAbort = () => reject(signal.reason);
    });
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    try {
      return await Promise.race([halted, work]);
    } finally {
      signal.removeEventListener("abort", onAbort);
    }
  }

  close(): void {
    this.stopListening();
    Halt.open.delete(this);
  }

  private readonly interrupt = (name: NodeJS.Signals): void => {
    if (this.interruptedAtMs === undefined) {
      this.interruptedAtMs = monotonicMs();
      this.onSignal(false);
      this.fail(new WeftError("interrupted", `The run was interrupted by ${name}.`, Exit.partial));
    } else if (name !== "SIGHUP" && monotonicMs() - this.interruptedAtMs > ECHO_MS) {
      // A closing terminal sends SIGHUP more than once, and nobody would read what is left.
      this.onSignal(true);
      process.exit(Exit.partial);
    }
  };
}
