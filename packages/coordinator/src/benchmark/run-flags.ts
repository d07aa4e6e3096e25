import { UsageError } from "@weft/shared/errors";
import { parseDuration } from "@weft/shared/units/parse";
import type { Invocation } from "../cli/command";
import { inSection, listFlag, switchFlag, valueFlag } from "../cli/flag";
import { globalFlags } from "../cli/global-flags";
import { ignoredFlag } from "../cli/warp-only";
import { gateFlags } from "../gates/gates";
import { monitorFlags } from "../monitor/flags";
import { benchdataFlag, outputFlag } from "../output/flags";
import { PAGE } from "../output/kinds";
import { secrets } from "../output/secrets";
import { reportFlags } from "../report/output";
import { fleetFlags } from "../run/fleet-flags";
import { serverProfileFlags } from "../storage/server-profile";
import { resultUploadFlags } from "../storage/upload";
import { parsePair, storedPair } from "./upload-flags";

export interface TimedCommand {
  /** From the start of the measured time. */
  afterMs: number;
  command: string;
  /** All that is stored or printed of the command, since its arguments may hold a password. */
  program: string;
}

/** The first word after any plain `NAME=VALUE`. Whatever is harder to read counts as the shell's own. */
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

/** The epoch time at which the local clock next shows `HH:MM` or `HH:MM:SS`. */
export function nextLocalTime(text: string, now = new Date()): number {
  const [, hours, minutes, seconds = "0"] = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text.trim()) ?? [];
  if (hours === undefined) throw new UsageError(`"${text}" is not a time of day. Write HH:MM, such as 14:30.`);
  const onDay = (day: number): number =>
    new Date(now.getFullYear(), now.getMonth(), day, Number(hours), Number(minutes), Number(seconds)).getTime();
  return onDay(now.getDate()) > now.getTime() ? onDay(now.getDate()) : onDay(now.getDate() + 1);
}

const GO_PROFILING = "it profiles warp's own process. Start weft with node --cpu-prof instead.";

/** The flags of every command that runs one plan and reports on it. */
export const runFlags = {
  ...inSection("Agents", fleetFlags),
  ...inSection("Run", {
    "dry-run": switchFlag({ help: "Check everything and print the plan, without touching the network." }),
    syncstart: valueFlag("HH:MM", (text) => nextLocalTime(text), { help: "Start measuring at this local time." }),
    at: listFlag("TIME:COMMAND", parseTimedCommand, {
      help: "Run a shell command here, this long into the measured time, and mark the timeline; repeatable.",
      stored: (text) => `${text.split(":")[0]}:${parseTimedCommand(text).program}`,
    }),
    ...gateFlags,
    profdir: ignoredFlag(GO_PROFILING, "FOLDER"),
    ...Object.fromEntries(
      ["cpu", "mem", "block", "mutex", "threads", "trace"].map((name) => [name, ignoredFlag(GO_PROFILING)]),
    ),
  }),
  ...inSection("Results", {
    benchdata: benchdataFlag(
      "Save the run as NAME.csv.zst, and warp's summary as NAME.json.zst. Earlier ones become backups.",
    ),
    full: switchFlag({ help: "Leave out NAME.json.zst. The run file holds every request either way." }),
    stress: switchFlag({ help: "Keep no run file, for load that goes on for days. The report is still printed." }),
    stdout: switchFlag({ help: "Stream the run file's rows, without a header, to stdout. The report goes to stderr." }),
    label: listFlag("NAME=VALUE", parsePair, {
      help: "Keep a label with the run, for tables and comparisons; repeatable.",
      stored: storedPair,
    }),
    ...resultUploadFlags,
    ...serverProfileFlags,
  }),
  ...inSection("Report", {
    ...reportFlags,
    // As for a run's other outputs, a missing folder is taken for a slip.
    html: outputFlag("FILE", reportFlags.html.help, (path) => [{ path, kind: PAGE }]),
  }),
  ...inSection("Monitoring", monitorFlags),
  ...globalFlags,
};
export type RunInvocation = Invocation<typeof runFlags>;
