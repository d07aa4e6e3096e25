import { choiceFlag, inSection } from "../../flags/flag";
import { print } from "../../output/terminal";
import { htmlFlag, writeHtml } from "../../present/html/write";
import type { Page } from "../../present/page/page";
import { FORMATS, pageMarkdown, pageText } from "../../present/page/render";
import { type Cell, csvTable } from "../../present/page/tables";

type Format = (typeof FORMATS)[number];

export const resultFlags = inSection("Results", {
  format: choiceFlag(FORMATS, { help: "How to print the results.", default: "text" }),
  ...htmlFlag,
});

/** A study's results in each of their forms. */
export interface StudyReport {
  data: unknown;
  page: Page;
  /** Replaces the page's own text, for a layout that imitates warp. */
  text?: string;
  /** One row for each measurement, with plain numbers. */
  records?: Record<string, Cell>[];
}

export function renderStudy({ data, page, text, records = [] }: StudyReport, format: Format): string {
  if (format === "json") return `${JSON.stringify(data, null, 2)}\n`;
  if (format === "csv") return `${csvTable(Object.keys(records[0] ?? {}), records.map(Object.values))}\n`;
  return `${format === "text" ? (text ?? pageText(page)) : pageMarkdown(page)}\n`;
}

/** Prints the results on stdout, then writes the page if it was asked for. */
export async function printStudy(report: StudyReport, flags: { format: Format; html?: string }): Promise<void> {
  void print(renderStudy(report, flags.format));
  if (flags.html) await writeHtml(flags.html, report.page);
}
