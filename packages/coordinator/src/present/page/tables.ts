import { formatCount, printable } from "@weft/shared/base/format";
import type { Latency } from "@weft/shared/tally/figures";
import type { Totals } from "../../results/summary/summary";
import { formatNumber, formatValue } from "./units";

export type Cell = string | number | undefined;

const textOf = (cell: Cell): string => printable(String(cell ?? ""));

/** Columns of numbers are right-aligned. */
const isFigures = (rows: Cell[][], column: number): boolean =>
  rows.every((row) => /^(|-|[+-]?[\d,.]+ ?[A-Za-z%×/]*)$/.test(String(row[column] ?? "")));

/** Aligned columns for a terminal, without a final newline. */
export function textTable(header: string[], rows: Cell[][], indent: string = ""): string {
  const lines = [header, ...rows].map((row) => header.map((_, column) => textOf(row[column])));
  const columns = header.map((_, column) => ({
    width: lines.reduce((width, line) => Math.max(width, line[column]!.length), 0),
    right: column > 0 && isFigures(rows, column),
  }));
  const pad = (text: string, column: number): string =>
    columns[column]!.right ? text.padStart(columns[column]!.width) : text.padEnd(columns[column]!.width);
  return lines.map((line) => indent + line.map(pad).join("  ").trimEnd()).join("\n");
}

/** Keeps text from being read as Markdown or HTML. */
export const markdownText = (cell: Cell): string =>
  textOf(cell).replace(/[\\`*[\]<>|&~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");

export function markdownTable(header: string[], rows: Cell[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const rule = header.map((_, column) => (column > 0 && isFigures(rows, column) ? "---:" : "---"));
  const body = rows.map((row) => line(header.map((_, column) => markdownText(row[column]))));
  return [line(header.map(markdownText)), line(rule), ...body].join("\n");
}

/** A spreadsheet would run text that starts like a formula. */
export const inertText = (text: string): string => printable(text).replace(/^\s*[=+\-@]/, "'$&");

function csvField(cell: Cell): string {
  const text = typeof cell === "string" ? inertText(cell) : textOf(cell);
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Comma-separated, and safe to open in a spreadsheet. Give numbers as numbers. */
export const csvTable = (header: string[], rows: Cell[][]): string =>
  [header, ...rows].map((row) => header.map((_, column) => csvField(row[column])).join(",")).join("\n");

export const NONE = "–";

export const LATENCY_HEADER = ["Mean ms", "p50 ms", "p90 ms", "p99 ms", "p99.9 ms", "Max ms"];

export const latencyCells = ({ mean, p50, p90, p99, p999, max }: Latency): string[] =>
  [mean, p50, p90, p99, p999, max].map((ms) => (max > 0 ? formatNumber(ms) : NONE));

export const TOTALS_HEADER = ["Requests", "Errors", "Throughput", "obj/s", ...LATENCY_HEADER];

export const totalsCells = (totals: Totals): string[] => [
  formatCount(totals.requests),
  formatCount(totals.errors),
  totals.bytes > 0 ? formatValue("bytesPerSec", totals.bytesPerSec) : NONE,
  formatNumber(totals.objectsPerSec),
  ...latencyCells(totals.latencyMs),
];
