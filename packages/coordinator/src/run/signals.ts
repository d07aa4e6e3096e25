import { fstatSync } from "node:fs";
import { isatty } from "node:tty";

/**
 * Whether the process was started so as to outlive its terminal. Node undoes nohup's own setting, so this goes by what
 * else nohup leaves: no output on a terminal, and either stderr in a file or its name in the shell's `_`.
 */
function wasDetached(): boolean {
  if (isatty(1) || isatty(2)) return false;
  const stderr = fstatSync(2);
  return stderr.isFile() || stderr.isCharacterDevice() || /(^|\/)nohup$/.test(process.env._ ?? "");
}

/** WindowedCell at the start, since a terminal that has closed no longer looks like one. */
export const OUTLIVES_TERMINAL: boolean = wasDetached();

const STOP_SIGNALS: NodeJS.Signals[] = OUTLIVES_TERMINAL ? ["SIGINT", "SIGTERM"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Calls the listener for each signal that asks weft to stop, until the result is called. */
export function onStopSignal(listener: (name: NodeJS.Signals) => void): () => void {
  for (const name of STOP_SIGNALS) process.on(name, listener);
  return () => {
    for (const name of STOP_SIGNALS) process.off(name, listener);
  };
}
