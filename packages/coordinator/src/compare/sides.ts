import { UsageError } from "@weft/shared/errors";
import { runFilesOf } from "../runfile/folders";

const SEPARATOR = "vs";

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
  return [await runFilesOf(sides[0]!), await runFilesOf(sides[1]!)];
}
