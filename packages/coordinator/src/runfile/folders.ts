import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "@weft/shared/errors";
import { SUITE_RESULTS } from "../output/kinds";

const RUN_FILE = /\.(csv|csv\.zst|json\.zst)$/i;

/** Each run once. A folder stands for the run files in it and in its subfolders. */
export async function runFilesOf(paths: string[]): Promise<string[]> {
  const files = (await Promise.all(paths.map(expand))).flat();
  const all = new Set(files);
  // --benchdata X saves one run twice, as X.csv.zst and X.json.zst.
  return files.filter((file) => !(file.endsWith(".json.zst") && all.has(file.replace(/json\.zst$/, "csv.zst"))));
}

async function expand(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && RUN_FILE.test(entry.name) && entry.name !== SUITE_RESULTS.csv.file)
    .map(({ parentPath, name }) => join(parentPath, name));
  if (names.length === 0) throw new UsageError(`The folder ${path} holds no .csv.zst, .json.zst or .csv run file.`);
  return names.sort();
}
