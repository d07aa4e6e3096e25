import { fstatSync } from "node:fs";
import { isatty } from "node:tty";

/**
 * Whether the process was started to outlive its terminal. Node resets the SIGHUP handling that nohup sets, so this
 * looks for other signs of nohup: no output to a terminal, and either stderr in a file or nohup in the shell's `$_`.
 */
function wasDetached(): boolean {
  if (isatty(1) || isatty(2)) return false;
  const stderr = fstatSync(2);
  return stderr.isFile() || stderr.isCharacterDevice() || /(^|\/)nohup$/.test(process.env._ ?? "");
}

/** Checked at startup, since a terminal that has closed no longer looks like one. */
export const OUTLIVES_TERMINAL: boolean = wasDetached();

const STOP_SIGNALS: NodeJS.Signals[] = OUTLIVES_TERMINAL ? ["SIGINT", "SIGTERM"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Calls the listener for each signal that asks weft to stop, until the returned function is called. */
export function onStopSignal(listener: (name: NodeJS.Signals) => void): () => void {
  for (const name of STOP_SIGNALS) process.on(name, listener);
  return () => {
    for (const name of STOP_SIGNALS) process.off(name, listener);
  };
}
