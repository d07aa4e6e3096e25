import type { RunObserver } from "../run/observer";

export interface Monitor extends RunObserver {
  /** Goes on serving a run that finished, after its report. */
  linger?(): Promise<void>;
}
