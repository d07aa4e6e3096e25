import { UsageError } from "@weft/shared/errors";
import { exitStatusOf } from "../analysis/checks";
import type { Summary } from "../analysis/summary";
import { defineCommand } from "../cli/command";
import { choiceFlag, valueFlag } from "../cli/flag";
import { sidesOf } from "../compare/sides";
import { htmlFlag, writeHtml } from "../html/write";
import { print } from "../output/terminal";
import { analysisOptionsOf, reportFlags } from "../report/output";

function parsePercent(text: string): number {
  const match = /^(\d+(?:\.\d+)?)\s*(%?)$/.exec(text.trim());
  const percent = Number(match?.[1]);
  // 0.05 may mean 5%.
  if (match && (match[2] || Number.isInteger(percent))) return percent;
  throw new UsageError(`"${text}" is not a percentage. Write it with its sign, such as 5% or 2.5%.`);
}

const { json: _json, format: _format, html: _html, "analyze.out": _out, ...analysisFlags } = reportFlags;

export default defineCommand({
  args: "BEFORE AFTER | BEFORE... vs AFTER...",
  description:
    "A side is run files, weft's or warp's, or a folder of them. With several runs a side, " +
    "cmp says whether each change is beyond the run-to-run noise.",
  flags: {
    "fail-on-regression": valueFlag("PERCENT", parsePercent, {
      help: "Exit with 4 if throughput, latency or the share of successes is worse by more than this, such as 5%",
    }),
    format: choiceFlag(["text", "json"], { help: "How to print the comparison", default: "text" }),
    ...htmlFlag,
    ...analysisFlags,
    "analyze.v": { ...analysisFlags["analyze.v"], help: "Has no effect here; warp takes it.", hidden: true },
  },
  async run({ args, flags }) {
    const options = analysisOptionsOf({ ...flags, json: false, "analyze.out": undefined });
    const [{ loadSummary }, { compareRuns }, { comparisonText }] = await Promise.all([
      import("../runfile/load"),
      import("../compare/compare"),
      import("../compare/text"),
    ]);
    const [before, after]: [Summary[], Summary[]] = [[], []];
    const [beforeFiles, afterFiles] = await sidesOf(args);
    for (const file of beforeFiles) before.push(await loadSummary(file, options));
    for (const file of afterFiles) after.push(await loadSummary(file, options));

    const comparison = compareRuns(before, after, flags["fail-on-regression"]);
    await print(flags.format === "json" ? `${JSON.stringify(comparison, null, 2)}\n` : comparisonText(comparison));
    if (flags.html)
      await writeHtml(flags.html, (await import("../compare/page")).comparisonPage(comparison, before, after));
    return exitStatusOf(comparison);
  },
});
