import type { ExitStatus } from "@weft/shared/base/errors";
import { enableStacks } from "../output/failure";
import { printNotice } from "../output/terminal";
import type { Command } from "./command";
import { type FlagTable, inSection, switchFlag } from "./flag";
import type { Invocation } from "./invocation";
import { checkOutputFlags } from "./output-flags";

/** Every command takes these flags. A command that reads them spreads them into its own table to get their types. */
export const globalFlags = inSection("General", {
  quiet: switchFlag({ help: "Show no progress.", aliases: ["q"] }),
  "no-color": switchFlag({ help: "Use no colours, as when NO_COLOR is set." }),
  debug: switchFlag({ help: "Show the stack trace of an error." }),
  help: switchFlag({ help: "Show this help.", aliases: ["h"] }),
});

/** A command's flags, then the global ones that it does not declare itself. */
export const flagsOf = (command: Command): FlagTable => ({ ...command.flags, ...globalFlags, ...command.flags });

/** Acts on the global flags, prints the notice of each flag that does nothing, checks the outputs, and runs. */
export async function runCommand(
  command: Command,
  table: FlagTable,
  invocation: Invocation<FlagTable>,
): Promise<ExitStatus> {
  const { flags, given, args } = invocation;
  if (flags.debug) enableStacks();
  if (flags["no-color"]) process.env.NO_COLOR = "1";
  for (const name of given.keys()) {
    const { notice } = table[name]!;
    if (notice) printNotice(`--${name} has no effect: ${notice}`);
  }
  // A dry run skips this check, since a script may create its folders just before the real run.
  if (!flags["dry-run"]) await checkOutputFlags(table, flags, args);
  return command.run(invocation);
}
