import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { outputOf } from "./commands";
import { scratchDirectory } from "./weft";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The working tree as a fresh clone would have it. Building there leaves alone the dist/ that other tests run. */
export async function copyOfCheckout() {
  const copy = scratchDirectory();
  const listing = await outputOf(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const path of listing.split("\0")) {
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(copy, path));
  }
  return copy;
}
