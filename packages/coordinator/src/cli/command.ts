import type { ExitStatus } from "@weft/shared/errors";
import type { FlagTable, FlagValues } from "./flag";

export interface Invocation<Table extends FlagTable> {
  /** The command's name. */
  name: string;
  flags: FlagValues<Table>;
  /** The flags that the user set, by any means, with the text given. */
  given: ReadonlyMap<string, string[]>;
  /** Those of them that a variable set, which may have been meant for another run or program. */
  fromEnvironment: ReadonlySet<string>;
  args: string[];
  /** The command and its set flags, with secrets redacted. */
  commandLine: string;
}

export interface Command<Table extends FlagTable = FlagTable> {
  /** The positional arguments as help shows them. A command without this takes none. */
  args?: string;
  /** Shown by `--help` under the summary. */
  description?: string;
  flags: Table;
  run(invocation: Invocation<Table>): Promise<ExitStatus>;
}

/** Infers the flags' types. A command's module has this as its default export. */
export const defineCommand = <Table extends FlagTable>(command: Command<Table>): Command<Table> => command;
