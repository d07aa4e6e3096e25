import type { Failure } from "@weft/agent/wire/failure";
import { ErrorClass } from "@weft/shared/records/error-classes";

const MAX_RETRIES = 5;
const FIRST_BACKOFF_MS = 100;
/** Hosts that may time out before the wait is taken to be too short. */
const MAX_SILENT_HOSTS = 3;

/** Decides whether one unmeasured request is tried again, and when. Each attempt goes to the next of `hosts`. */
export class Retry {
  timeoutMs: number;
  private retries = 0;
  private refusals = 0;
  private timeouts = 0;

  constructor(
    timeoutMs: number,
    private readonly hosts: number,
  ) {
    this.timeoutMs = Math.ceil(timeoutMs);
  }

  /** Undefined means to give up. */
  pauseAfter({ errorClass, isPassing }: Failure): number | undefined {
    if (!isPassing || errorClass === ErrorClass.tls) return undefined;
    // A refused connection costs nothing, so every other host gets its turn at once.
    if (errorClass === ErrorClass.refused && ++this.refusals < this.hosts) return 0;
    if (errorClass === ErrorClass.timeout) {
      const patience = Math.min(this.hosts, MAX_SILENT_HOSTS) - ++this.timeouts;
      if (patience < 0) return undefined;
      if (patience === 0) this.timeoutMs *= 2;
    }
    if (this.retries === MAX_RETRIES) return undefined;
    return FIRST_BACKOFF_MS * 2 ** this.retries++ * (0.5 + Math.random() / 2);
  }
}
