import type { ExitStatus } from "@weft/shared/base/errors";
import type { FlagTable } from "./flag";
import type { Invocation } from "./invocation";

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

export interface CommandEntry {
  summary: string;
  aliases?: string[];
  /** Help lists it among the benchmarks. */
  workload?: boolean;
  load(): Promise<{ default: Command }>;
}
