import { existsSync } from "node:fs";
import { UsageError } from "@weft/shared/base/errors";
import { parseToken } from "@weft/shared/protocol/token";
import { type FlagValues, textFlag } from "../flags/flag";
import { readTextFile } from "../flags/text-file";
import { secrets } from "../output/secrets";

export const tokenFlags = {
  "token-file": textFlag("FILE", {
    help: "A file with the token that agents and coordinator share. WEFT_TOKEN may hold the token instead.",
  }),
};

/** No flag takes the token itself, since every user of a machine can read its command lines. */
export function tokenOf(flags: FlagValues<typeof tokenFlags>): string | undefined {
  const path = flags["token-file"];
  if (path !== undefined && /^[\w+=-]{32,}$/.test(path) && !existsSync(path)) {
    throw new UsageError(
      "--token-file takes the path of a file, and this looks like the token. Put that in WEFT_TOKEN.",
    );
  }
  const text = path === undefined ? process.env.WEFT_TOKEN || undefined : readTextFile(path);
  secrets.add(text);
  return text === undefined ? undefined : parseToken(text);
}
