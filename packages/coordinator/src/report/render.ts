import { unpassed } from "../analysis/checks";
import type { Summary } from "../analysis/summary";
import { checkSentence } from "./check-wording";
import { runTable } from "./run-table";
import { csvTable, markdownTable, markdownText } from "./tables";
import { textReport } from "./text/report";
import { warpDocument } from "./warp-document";

/** One run is one document, and several are an array. */
const jsonOf = (documents: unknown[]): string =>
  JSON.stringify(documents.length === 1 ? documents[0] : documents, null, 2);

function markdownReport(summaries: Summary[]): string {
  const listOf = (remarks: (summary: Summary) => string[]): string =>
    summaries
      .flatMap((summary) => remarks(summary).map((remark) => `- ${markdownText(`${summary.file}: ${remark}`)}`))
      .join("\n");
  return [
    listOf(({ checks }) => unpassed(checks).map(checkSentence)),
    markdownTable(...runTable(summaries, { dropEmpty: true })),
    listOf(({ checks, warnings }) => [
      ...checks.filter(({ status }) => status === "passed").map(checkSentence),
      ...warnings.map(({ message }) => message),
    ]),
  ]
    .filter(Boolean)
    .join("\n\n");
}

interface Renderer {
  extension: string;
  /** Without a final newline. */
  render(summaries: Summary[], verbose: boolean): string;
}

export const RENDERERS = {
  text: {
    extension: "txt",
    render: (summaries, verbose) =>
      summaries.map((summary) => textReport(summary, verbose)).join(`\n\n${"═".repeat(34)}\n\n`),
  },
  json: { extension: "json", render: jsonOf },
  warp: { extension: "json", render: (summaries) => jsonOf(summaries.map(warpDocument)) },
  csv: { extension: "csv", render: (summaries) => csvTable(...runTable(summaries, { dropEmpty: false })) },
  markdown: { extension: "md", render: markdownReport },
} satisfies Record<string, Renderer>;
