import { formatBytes, formatCount, formatDuration } from "@weft/shared/units/format";
import type { Latency, Summary, Totals } from "../../analysis/summary";
import { checksTable } from "../../report/check-wording";
import type { Section, Table } from "../page";
import { formatNumber, formatValue } from "../units";
import { clockAt, leadOf, MAX_EVENTS, operationsOf } from "./timelines";

export const NONE = "–";

/** No table at all when there are no rows. */
export const tableOf = (title: string | undefined, header: string[], rows: string[][], folded?: boolean): Table[] =>
  rows.length > 0 ? [{ kind: "table", title, header, rows, folded }] : [];

const LATENCY_HEADER = ["Mean ms", "p50 ms", "p90 ms", "p99 ms", "p99.9 ms", "Max ms"];
const latencyCells = ({ mean, p50, p90, p99, p999, max }: Latency): string[] =>
  [mean, p50, p90, p99, p999, max].map((ms) => (max > 0 ? formatNumber(ms) : NONE));

export const TOTALS_HEADER = ["Requests", "Errors", "Throughput", "obj/s", ...LATENCY_HEADER];
export const totalsCells = (totals: Totals): string[] => [
  formatCount(totals.requests),
  formatCount(totals.errors),
  totals.bytes > 0 ? formatValue("bytesPerSec", totals.bytesPerSec) : NONE,
  formatNumber(totals.objectsPerSec),
  ...latencyCells(totals.latencyMs),
];

export function operationTables(summary: Summary): Table[] {
  const operations = operationsOf(summary);
  const rows = [...operations, ...(operations.length > 1 ? [["Total", summary.total] as const] : [])];
  const stages = (summary.stages ?? []).flatMap((stage) =>
    (stage.groups ?? [stage]).flatMap((part) =>
      Object.entries(part.operations).map(([op, totals]) => [
        part === stage ? stage.name : `${stage.name}: ${part.name}`,
        op,
        ...totalsCells(totals),
      ]),
    ),
  );
  return [
    ...tableOf(
      undefined,
      ["Operation", ...TOTALS_HEADER],
      rows.map(([op, totals]) => [op, ...totalsCells(totals)]),
    ),
    ...tableOf("By stage", ["Stage", "Operation", ...TOTALS_HEADER], stages),
  ];
}

export function otherTimesTable(summary: Summary): Table[] {
  const rows = operationsOf(summary).flatMap(([op, { ttfbMs, serviceMs, errorLatencyMs, sizeBands = [] }]) => {
    const times: [string, Latency | undefined][] = [
      ["time to first byte", ttfbMs],
      ["service time", serviceMs],
      ["time to fail", errorLatencyMs],
      ...sizeBands.map((band): [string, Latency] => [
        `${formatBytes(band.minBytes)} to ${formatBytes(band.maxBytes)}`,
        band.latencyMs,
      ]),
    ];
    return times.flatMap(([name, latency]) => (latency ? [[op, name, ...latencyCells(latency)]] : []));
  });
  return tableOf(undefined, ["Operation", "Time", ...LATENCY_HEADER], rows);
}

export function troubleSection(summary: Summary): Section {
  const { incidents = [], events, checks, audit, verification } = summary;
  const incidentRows = incidents
    .slice(0, MAX_EVENTS)
    .map((one) => [
      clockAt(summary, one.startMs),
      one.kind,
      formatDuration(one.endMs - one.startMs),
      formatNumber(one.objectsPerSec),
      formatNumber(one.usualObjectsPerSec),
      formatCount(one.errors),
      one.recoveryMs === null ? "never" : formatDuration(one.recoveryMs),
    ]);
  const eventRows = events
    .slice(0, MAX_EVENTS)
    .map(({ atMs, code, agent, message }) => [clockAt(summary, atMs), code, agent ?? "", message]);
  const classRows = operationsOf(summary).flatMap(([op, { errorsByClass }]) =>
    Object.entries(errorsByClass).map(([name, count]) => [op, name, formatCount(count)]),
  );
  const failureRows = [
    ...(leadOf(summary).firstErrors ?? []),
    ...(verification?.firstFailures ?? []),
    ...(audit?.firstFailures ?? []),
  ].map((one) => [clockAt(summary, one.atMs), one.op, one.host, one.key, one.class, one.message]);
  const auditRows = audit
    ? [
        [
          audit.objects,
          audit.intact,
          audit.lost,
          audit.corrupt,
          audit.gone,
          audit.notDeleted,
          audit.unchecked,
          audit.uncertain,
        ].map(formatCount),
      ]
    : [];
  const eventsTitle =
    events.length > MAX_EVENTS ? `The first ${MAX_EVENTS} of ${formatCount(events.length)} events` : "Events";
  return {
    title: "Checks, errors and events",
    blocks: [
      checksTable(checks),
      ...tableOf(
        "Audit of written objects",
        ["Objects", "Intact", "Lost", "Corrupt", "Deleted and gone", "Not deleted", "Unchecked", "Uncertain"],
        auditRows,
      ),
      ...tableOf(
        "Incidents",
        ["At", "Kind", "Length", "obj/s", "Usual obj/s", "Errors", "Recovered after"],
        incidentRows,
      ),
      ...tableOf(eventsTitle, ["At", "Event", "Agent", "Detail"], eventRows, eventRows.length > 20),
      ...tableOf("Errors by class", ["Operation", "Class", "Errors"], classRows),
      ...tableOf("First failures", ["At", "Operation", "Host", "Key", "Class", "Message"], failureRows, true),
    ],
  };
}

/** What shaped a run, by name. */
export function settingsOf({ run, file }: Summary): Record<string, string> {
  const labels = Object.entries(run?.labels ?? {}).map(([name, value]) => [`label ${name}`, value]);
  const settings = Object.entries(run?.settings ?? {}).map(([name, value]) => [`--${name}`, value]);
  const about = [
    ["Command line", run?.commandLine],
    ["File", file],
    ["Run id", run?.id],
    ["Run by weft", run?.version],
  ];
  return Object.fromEntries([...about, ...labels, ...settings].filter(([, value]) => value));
}
