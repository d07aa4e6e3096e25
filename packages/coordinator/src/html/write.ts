import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, WeftError } from "@weft/shared/errors";
import { textFlag } from "../cli/flag";
import type { Page } from "./page";

export const htmlFlag = {
  html: textFlag("FILE", { help: "Also write the report as one self-contained page with charts." }),
};

export async function writeHtml(path: string, page: Page): Promise<void> {
  const { renderDocument } = await import("./document");
  const text = renderDocument(page);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (error) {
    throw new WeftError(
      "html-unwritable",
      `Cannot write the page ${path} (${messageOf(error)}). Give --html another path.`,
    );
  }
}
