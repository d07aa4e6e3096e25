import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "@weft/shared/errors";

const SEPARATOR = "vs";
const RUN_FILE = /\.(csv|csv\.zst|json\.zst)$/i;

/** The files before and after, from `A B` or `A… vs B…`. A folder stands for the run files in it. */
export async function sidesOf(args: string[]): Promise<[string[], string[]]> {
  const split = args.findIndex((arg) => arg.toLowerCase() === SEPARATOR);
  const sides = split < 0 ? args.map((arg) => [arg]) : [args.slice(0, split), args.slice(split + 1)];
  if (sides.length !== 2 || sides.some((side) => side.length === 0)) {
    throw new UsageError(
      "cmp needs two sides: weft cmp BEFORE AFTER, each a run file or a folder of them, " +
        `or weft cmp BEFORE... ${SEPARATOR} AFTER... for several files a side.`,
    );
  }
  if (args.filter((arg) => arg === "-").length > 1) throw new UsageError("Only one run can come from standard input.");
  return [await filesOf(sides[0]!), await filesOf(sides[1]!)];
}

async function filesOf(side: string[]): Promise<string[]> {
  const files = (await Promise.all(side.map(expand))).flat();
  // --benchdata X saves one run twice, as X.csv.zst and X.json.zst.
  return files.filter((file) => !(file.endsWith(".json.zst") && files.includes(file.replace(/json\.zst$/, "csv.zst"))));
}

async function expand(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => RUN_FILE.test(name));
  if (names.length === 0) throw new UsageError(`The folder ${path} holds no .csv.zst, .json.zst or .csv run file.`);
  return names.sort().map((name) => join(path, name));
}
