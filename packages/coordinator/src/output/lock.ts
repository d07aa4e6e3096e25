import { existsSync, readFileSync, realpathSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { basename, dirname, join } from "node:path";
import { UsageError } from "@weft/shared/base/errors";

const TOUCH_MS = 2000;
/** A process on another machine cannot be checked, so its lock expires unless it touches the file within this time. */
const STALE_MS = 15_000;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Undefined if the holder has gone. */
function holderOf(lockPath: string): string | undefined {
  const found = statSync(lockPath, { throwIfNoEntry: false });
  if (!found) return undefined;
  const [, pid, host] = /^process (\d+) on (.*)$/.exec(readFileSync(lockPath, "utf8")) ?? [];
  const ageMs = Date.now() - found.mtimeMs;
  // A suspended holder does not touch its lock. But after a restart, of the machine or a container, ids are used again.
  const canAsk = host === hostname() && Number(pid) !== process.pid && ageMs < 1000 * uptime();
  if (canAsk ? !isRunning(Number(pid)) : ageMs > STALE_MS) return undefined;
  return pid ? `process ${pid} on ${host}` : "it has just started";
}

/**
 * Keeps other weft processes from writing to a path until the returned function is called. The lock of a killed process
 * is taken over.
 */
export function lock(path: string, advice: string): () => void {
  const real = existsSync(path) ? realpathSync(path) : path;
  const lockPath = join(dirname(real), `.${basename(real)}.lock`);
  const create = (): void => writeFileSync(lockPath, `process ${process.pid} on ${hostname()}`, { flag: "wx" });
  for (let isTaken = false; !isTaken; ) {
    try {
      create();
      isTaken = true;
    } catch (error) {
      // If the lock cannot be written, neither can the output, and that failure has the clearer message.
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") return () => {};
      const holder = holderOf(lockPath);
      if (holder) throw new UsageError(`Another weft is writing ${path} (${holder}). ${advice}`);
      rmSync(lockPath, { force: true });
    }
  }
  const timer = setInterval(() => {
    try {
      utimesSync(lockPath, new Date(), new Date());
    } catch {
      // A lock that somebody has removed must not end the run.
    }
  }, TOUCH_MS).unref();
  const unlock = (): void => {
    clearInterval(timer);
    process.off("exit", unlock);
    rmSync(lockPath, { force: true });
  };
  process.on("exit", unlock);
  return unlock;
}
