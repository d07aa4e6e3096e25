import type { Command, CommandEntry } from "../flags/command";
import { dashed, type Flag, type FlagTable } from "../flags/flag";
import { variablesOf } from "../flags/invocation";

const WIDTH = 110;
const MAX_TERM_WIDTH = 30;

/** Terms on the left, and their wrapped explanations on the right. */
function columns(rows: [term: string, text: string][]): string {
  const width = Math.min(MAX_TERM_WIDTH, Math.max(0, ...rows.map(([term]) => term.length)));
  const margin = `\n${" ".repeat(width + 4)}`;
  const line = new RegExp(`\\S.{0,${WIDTH - width - 5}}(?=\\s|$)|\\S+`, "g");
  const lines = rows.map(([term, text]) => {
    const start = term.length > width ? `  ${term}${margin}` : `  ${term.padEnd(width)}  `;
    return start + (text.match(line) ?? []).join(margin);
  });
  return lines.join("\n");
}

export function overview(commands: Record<string, CommandEntry>): string {
  const listed = (benchmarks: boolean): string =>
    columns(
      Object.entries(commands)
        .filter(([, { workload }]) => Boolean(workload) === benchmarks)
        .map(([name, { summary, aliases = [] }]) => [[name, ...aliases].join(", "), summary]),
    );
  return `weft benchmarks S3-compatible storage from one machine or many.

Usage: weft COMMAND [FLAGS]

Benchmarks:
${listed(true)}

Other commands:
${listed(false)}

Start with "weft demo", which needs no server. "weft COMMAND --help" lists a command's flags.
`;
}

/** A table's flags by section, the command's own ones first. */
export function sectionsOf(table: FlagTable): Map<string, [string, Flag<unknown>][]> {
  const sections = new Map<string, [string, Flag<unknown>][]>([["Flags", []]]);
  for (const entry of Object.entries(table)) {
    const title = entry[1].section ?? "Flags";
    sections.set(title, [...(sections.get(title) ?? []), entry]);
  }
  return sections;
}

function flagRow([name, flag]: [string, Flag<unknown>]): [string, string] {
  const names = [name, ...(flag.aliases ?? [])].map(dashed).join(", ");
  const facts = [...(flag.default ? [`default ${flag.default}`] : []), ...variablesOf(flag).map((name) => `$${name}`)];
  return [
    flag.placeholder ? `${names} ${flag.placeholder}` : names,
    facts.length > 0 ? `${flag.help} (${facts.join(", ")})` : flag.help,
  ];
}

export function commandHelp(name: string, summary: string, command: Command, table: FlagTable): string {
  const sections = [...sectionsOf(table)].flatMap(([title, flags]) => {
    const shown = flags.filter(([, flag]) => !flag.hidden);
    return shown.length > 0 ? [`${title}:\n${columns(shown.map(flagRow))}`] : [];
  });
  const usage = `Usage: weft ${name} [FLAGS]${command.args ? ` ${command.args}` : ""}`;
  return `${[summary, command.description, usage, ...sections].filter(Boolean).join("\n\n")}\n`;
}
