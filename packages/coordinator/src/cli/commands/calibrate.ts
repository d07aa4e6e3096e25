import { Exit, UsageError } from "@weft/shared/base/errors";
import { formatBytes, formatCount } from "@weft/shared/base/format";
import { LIMITS } from "@weft/shared/plan/limits";
import { defineCommand } from "../../flags/command";
import { choiceFlag, durationFlag, integerFlag, switchFlag, valueFlag } from "../../flags/flag";
import { globalFlags } from "../../flags/global-flags";
import { printNotice } from "../../output/terminal";
import { parseObjectSize } from "../../plans/load-flags/object-flags";
import { barePage, type Page } from "../../present/page/page";
import { fleetFlags, fleetOf } from "../../run/fleet-flags";
import type { Calibration } from "../../studies/calibrate/calibrate";
import { printStudy } from "../../studies/common/report";

const SHORTEST_MS = 2000;
const titleOf = ({ operation, bytes }: Pick<Calibration, "operation" | "bytes">): string =>
  `${operation.toUpperCase()} ${formatBytes(bytes)}`;

function pageOf(results: Calibration[]): Page {
  const header = ["Agent", "Case", "Measured obj/s", "Cores used", "Cores usable", "At most obj/s", "At most MiB/s"];
  const rows = results.map((result) => [
    result.agent,
    titleOf(result),
    formatCount(result.objectsPerSec),
    result.cpu.toFixed(2),
    String(result.cores),
    formatCount(result.mostObjectsPerSec),
    formatCount((result.mostObjectsPerSec * result.bytes) / 2 ** 20),
  ]);
  const items = [
    `The null server shared each agent's cores, so "at most" scales the measured rate to all usable cores. It is for plain`,
    "HTTP over loopback: TLS and the network lower it. Keep a run below about 70% of it.",
  ];
  return barePage([
    { kind: "table", header, rows },
    { kind: "list", items },
  ]);
}

export default defineCommand({
  description: "Each agent loads a null server on its own machine. No S3 host is contacted.",
  flags: {
    "obj.size": valueFlag("SIZES", (text) => text.split(",").map(parseObjectSize), {
      help: "The object sizes to try, with commas between them.",
      default: "4KiB,10MiB",
    }),
    concurrent: integerFlag({
      help: "Requests in flight per agent. Give several for each core.",
      default: "128",
      min: 1,
      max: LIMITS.lanesPerAgent,
    }),
    duration: durationFlag({ help: "How long each case is measured.", default: "3s" }),
    "disable-sha256-payload": switchFlag({ help: "Leave uploads unsigned, as they are over TLS." }),
    format: choiceFlag(["text", "json"], { help: "The form of the results.", default: "text" }),
    ...fleetFlags,
    ...globalFlags,
  },
  async run({ flags }) {
    if (flags.duration < SHORTEST_MS)
      throw new UsageError("--duration must be at least 2s, since agents sample their CPU once a second.");
    const { calibrate } = await import("../../studies/calibrate/calibrate");
    const settings = {
      fleet: fleetOf(flags),
      concurrent: flags.concurrent,
      durationMs: flags.duration,
      signPayload: !flags["disable-sha256-payload"],
    };
    const cases = flags["obj.size"].flatMap((bytes) =>
      (["get", "put"] as const).map((operation) => ({ operation, bytes })),
    );
    const results: Calibration[] = [];
    let complete = true;
    for (const which of cases) {
      if (!flags.quiet) printNotice(`Calibrating ${titleOf(which)}.`);
      const more = await calibrate(which, settings);
      complete = more !== undefined;
      if (!more) break;
      results.push(...more);
    }
    results.sort((one, other) => one.agent.localeCompare(other.agent));
    await printStudy({ data: { complete, results }, page: pageOf(results) }, flags);
    if (!complete) printNotice("The calibration was interrupted or lost an agent, so the later cases are missing.");
    return complete ? Exit.done : Exit.partial;
  },
});
