import { formatCount, formatDuration } from "@weft/shared/base/format";
import type { PartSummary, Summary, Totals } from "../../results/summary/summary";
import { formatMs } from "../../results/summary/wording";
import { textTable } from "../page/tables";
import type { Block } from "./layout";

/** A longer table keeps only its ends, unless the report is verbose. */
const MAX_ROWS = 20;
const FASTEST_KEPT = 4;

type NamedFigures = [name: string, figures: Totals & Pick<PartSummary, "downMs">];

function partBlock(noun: string, entries: NamedFigures[], verbose: boolean): Block {
  if (entries.length < (verbose ? 1 : 2)) return [];
  const cut = !verbose && entries.length > MAX_ROWS;
  const rising = entries.toSorted(([, a], [, b]) => a.objectsPerSec - b.objectsPerSec);
  const shown = cut ? rising.toSpliced(MAX_ROWS - FASTEST_KEPT, entries.length - MAX_ROWS) : entries;
  const hasBytes = entries.some(([, figures]) => figures.bytes > 0);
  const hasDowntime = entries.some(([, { downMs }]) => downMs);
  const rows = shown.map(([name, { bytesPerSec, objectsPerSec, requests, errors, latencyMs, downMs }]) => [
    name || "(unnamed)",
    ...(hasBytes ? [(bytesPerSec / 2 ** 20).toFixed(2)] : []),
    objectsPerSec.toFixed(2),
    formatCount(requests),
    formatCount(errors),
    ...[latencyMs.mean, latencyMs.p50, latencyMs.p99].map((ms) => (ms > 0 ? formatMs(ms) : "-")),
    ...(hasDowntime ? [downMs ? formatDuration(downMs) : "-"] : []),
  ]);
  const header = [noun, ...(hasBytes ? ["MiB/s"] : []), "obj/s", "Requests", "Errors", "Avg", "50%", "99%"];
  if (hasDowntime) header.push("Down");
  const note = ` (the ${MAX_ROWS - FASTEST_KEPT} slowest and ${FASTEST_KEPT} fastest of ${entries.length}; --analyze.v lists all)`;
  return [`Throughput by ${noun.toLowerCase()}${cut ? note : ""}:`, textTable(header, rows, "   ")];
}

/** The tables of hosts, agents and buckets, for one op or for all. */
export function partBlocks(
  { hosts, agents, buckets = [] }: Summary,
  op: string | undefined,
  verbose: boolean,
): Block[] {
  const entriesOf = (parts: PartSummary[]): NamedFigures[] =>
    parts.flatMap((part): NamedFigures[] => {
      if (op === undefined) return [[part.name, part]];
      return Object.hasOwn(part.operations, op) ? [[part.name, { ...part.operations[op]!, downMs: part.downMs }]] : [];
    });
  return [
    partBlock("Host", entriesOf(hosts), verbose),
    partBlock("Agent", entriesOf(agents), verbose),
    partBlock("Bucket", entriesOf(buckets), verbose),
  ];
}
