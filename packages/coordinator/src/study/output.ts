import type { Check } from "@weft/shared/records/notes";
import { printable } from "@weft/shared/text";
import type { FlagValues } from "../cli/flag";
import type { Page, Table } from "../html/page";
import { writeHtml } from "../html/write";
import { print } from "../output/terminal";
import { leadSentences } from "../report/check-wording";
import type { FORMATS } from "../report/output";
import { type Cell, csvTable, markdownTable, markdownText, textTable } from "../report/tables";
import type { resultFlags } from "./flags";

/** A study's results in each of their shapes. The terminal and Markdown show the page without its charts. */
export interface StudyReport {
  data: unknown;
  page: Page;
  /** Those that did not pass lead the text. The page has them in its verdict. */
  checks?: Check[];
  /** One row for each measurement, with plain numbers. */
  records: Record<string, Cell>[];
}

const tablesOf = ({ sections }: Page): { title: string; table: Table }[] =>
  sections.flatMap(({ title, blocks }) =>
    blocks.flatMap((block) => (block.kind === "table" ? [{ title: block.title ?? title, table: block }] : [])),
  );

function pageText(page: Page, checks: Check[]): string[] {
  const figures = (page.figures ?? []).map(
    ({ label, value, detail }) => `${label}: ${value}${detail ? `, ${detail}` : ""}`,
  );
  const warnings = page.warnings.map((warning) => `Warning: ${warning}`);
  return [
    leadSentences(checks).map(printable).join("\n"),
    [page.title, page.subtitle ?? []].flat().map(printable).join("\n"),
    ...tablesOf(page).map(({ title, table }) => `${printable(title)}\n${textTable(table.header, table.rows, "  ")}`),
    [...figures, page.verdict.text, ...warnings].map(printable).join("\n"),
  ];
}

function pageMarkdown(page: Page): string[] {
  const figures = (page.figures ?? []).map(
    ({ label, value, detail }) => `- ${markdownText([`${label}: ${value}`, detail ?? []].flat().join(", "))}`,
  );
  return [
    `# ${markdownText(page.title)}`,
    markdownText(page.subtitle),
    markdownText(page.verdict.text),
    figures.join("\n"),
    ...page.warnings.map((warning) => `> **Warning:** ${markdownText(warning)}`),
    ...tablesOf(page).map(
      ({ title, table }) => `## ${markdownText(title)}\n\n${markdownTable(table.header, table.rows)}`,
    ),
  ];
}

export function renderStudy(
  { data, page, records, checks = [] }: StudyReport,
  format: (typeof FORMATS)[number],
): string {
  if (format === "json") return `${JSON.stringify(data, null, 2)}\n`;
  if (format === "csv") return `${csvTable(Object.keys(records[0] ?? {}), records.map(Object.values))}\n`;
  return `${(format === "text" ? pageText(page, checks) : pageMarkdown(page)).filter(Boolean).join("\n\n")}\n`;
}

/** A table of named columns, less those in which no row has anything to say. */
export function tableOf(rows: Record<string, string | undefined>[], title?: string): Table[] {
  const header = Object.keys(rows[0] ?? {}).filter((column) => rows.some((row) => row[column]));
  const cells = rows.map((row) => header.map((column) => row[column] ?? ""));
  return rows.length > 0 ? [{ kind: "table", title, header, rows: cells }] : [];
}

/** Prints the results on stdout, then writes the page if it was asked for. */
export async function printStudy(report: StudyReport, flags: FlagValues<typeof resultFlags>): Promise<void> {
  void print(renderStudy(report, flags.format));
  if (flags.html) await writeHtml(flags.html, report.page);
}
