import { outputFlag } from "../../flags/output-flags";
import { PAGE } from "../../output/kinds";
import { saveOutput } from "../../output/output-file";
import type { Page } from "../page/page";

export const htmlFlag = {
  html: outputFlag("FILE", "Also write the report as one self-contained page with charts.", (path) => [
    { path, kind: PAGE, makesFolder: true },
  ]),
};

export async function writeHtml(path: string, page: Page): Promise<void> {
  const { renderDocument } = await import("./document");
  await saveOutput(path, PAGE, [renderDocument(page)]);
}
