import { type ExitStatus, UsageError } from "@weft/shared/errors";
import { benchmarkCommand } from "../benchmark/command";
import { flagsOfWorkload } from "../benchmark/flags";
import { parsePair } from "../benchmark/upload-flags";
import { type Command, defineCommand } from "../cli/command";
import { type FlagTable, listFlag } from "../cli/flag";
import { flagsOf, runCommand } from "../cli/global-flags";
import { invocationOf } from "../cli/invocation";
import { readTextFile } from "../cli/text-file";
import { cosbenchFlags, runCosbench } from "../cosbench/run";
import { loadWorkload, workloads } from "../workloads/index";

/** Which flags apply is known only once the file is read, so all are taken as text and checked then. */
function passedOn(tables: FlagTable[]): FlagTable {
  const flags = tables.flatMap((table) => Object.entries(table));
  return Object.fromEntries(
    flags.map(([name, { aliases, placeholder, secret }]) => [
      name,
      { help: "", hidden: true, aliases, placeholder, secret, read: () => undefined },
    ]),
  );
}

function runWith(name: string, command: Command, texts: Map<string, string[]>): Promise<ExitStatus> {
  const table = flagsOf(command);
  return runCommand(command, table, invocationOf(name, table, texts));
}

async function runYaml(
  path: string,
  variables: Map<string, string>,
  overrides: Map<string, string[]>,
): Promise<ExitStatus> {
  const { readYamlTemplate } = await import("../yaml/template");
  const { flagTextsOf, openConfig } = await import("../yaml/warp-config");
  const { benchmark, body } = openConfig(readYamlTemplate(readTextFile(path), path, variables));
  const command = benchmarkCommand(await loadWorkload(benchmark.text, `${benchmark.where}: `));
  return runWith(
    benchmark.text,
    command,
    new Map([...flagTextsOf(benchmark.text, body, flagsOf(command)), ...overrides]),
  );
}

const allWorkloads = await Promise.all(Object.keys(workloads).map((name) => loadWorkload(name)));

export default defineCommand({
  args: "FILE",
  description:
    "FILE is a warp configuration in YAML, or a COSBench workload if its name ends in .xml.\n" +
    "Any flag of the file's benchmark may follow and wins over the file, such as --host or --dry-run.",
  flags: {
    ...passedOn([cosbenchFlags, ...allWorkloads.map(flagsOfWorkload)]),
    var: listFlag("NAME=VALUE", parsePair, {
      help: "The value of {{.NAME}} in a YAML file; repeatable.",
      secret: "here",
    }),
  },
  async run({ args, flags, given }) {
    const [path] = args;
    if (path === undefined || args.length > 1) throw new UsageError("Name one file to run: weft run FILE.");
    const overrides = new Map([...given].filter(([name]) => name !== "var"));
    if (!/\.xml$/i.test(path)) return runYaml(path, new Map(flags.var), overrides);
    if (flags.var.length > 0)
      throw new UsageError("-var is for YAML files. Flags such as --host override a COSBench file.");
    const command = defineCommand({ flags: cosbenchFlags, run: (invocation) => runCosbench(path, invocation) });
    return runWith("run", command, overrides);
  },
});
