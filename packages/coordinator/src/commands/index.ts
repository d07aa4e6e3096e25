import type { Command } from "../cli/command";

export interface CommandEntry {
  summary: string;
  aliases?: string[];
  /** Help lists it among the benchmarks. */
  workload?: boolean;
  load(): Promise<{ default: Command }>;
}

/** Each command loads only when it is used, so that help is quick. */
export const commands: Record<string, CommandEntry> = {
  cleanup: { summary: "Remove what a run or a named data set left behind.", load: () => import("./cleanup") },
  completion: { summary: "Print a shell's completion script.", load: () => import("./completion") },
};
