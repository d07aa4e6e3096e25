import { REDACTED } from "@weft/shared/base/format";
import type { WarpInvocation } from "../summary/summary";

/** warp redacts its keys, but not the session token. */
const SECRET_FLAG = /(--[\w.-]*(?:key|token|influxdb)=)\S+/g;
/** Flags that say where results go, and nothing about the load. */
const NOT_SETTINGS = /^(benchdata|full|json|quiet|no-color|debug|serve|web|syncstart|analyze\..*)$/;

/** Reads the line that warp saves with a run, such as `warp get --obj.size=4KiB`. */
export function parseWarpCommandLine(text: string): WarpInvocation {
  const commandLine = text.replace(SECRET_FLAG, `$1${REDACTED}`);
  const [head = "", ...flags] = commandLine.split(/\s--(?=[\w.-]+=)/);
  const settings = flags
    .map((flag) => [flag.slice(0, flag.indexOf("=")), flag.slice(flag.indexOf("=") + 1).trim()] as const)
    .filter(([name, value]) => !NOT_SETTINGS.test(name) && value !== REDACTED);
  return { command: head.trim().split(/\s+/)[1] ?? "", commandLine, settings: Object.fromEntries(settings) };
}
