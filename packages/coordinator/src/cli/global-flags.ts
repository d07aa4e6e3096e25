import type { Command, Invocation } from "./command";
import { enableStacks } from "./failure";
import { type FlagTable, inSection, switchFlag } from "./flag";
import { printNotice } from "./notice";

/** Every command takes these. One that reads them spreads them into its own table, for the types. */
export const globalFlags = inSection("General", {
  quiet: switchFlag({ help: "Show no progress.", aliases: ["q"] }),
  "no-color": switchFlag({ help: "Use no colours, as when NO_COLOR is set." }),
  debug: switchFlag({ help: "Show the stack trace of an error." }),
  help: switchFlag({ help: "Show this help.", aliases: ["h"] }),
});

/** A command's flags, then the global ones that it does not declare itself. */
export const flagsOf = (command: Command): FlagTable => ({ ...command.flags, ...globalFlags, ...command.flags });

/** Acts on the global flags, and prints the notice of each flag that does nothing. */
export function applyGlobalFlags(table: FlagTable, { flags, given }: Invocation<FlagTable>): void {
  if (flags.debug) enableStacks();
  if (flags["no-color"]) process.env.NO_COLOR = "1";
  for (const name of given.keys()) {
    const { notice } = table[name]!;
    if (notice) printNotice(`--${name} has no effect: ${notice}`);
  }
}
