import { type ExitStatus, UsageError } from "@weft/shared/base/errors";
import { type Command, defineCommand } from "../../flags/command";
import { type FlagTable, listFlag } from "../../flags/flag";
import { flagsOf, runCommand } from "../../flags/global-flags";
import { invocationOf } from "../../flags/invocation";
import { readTextFile } from "../../flags/text-file";
import { benchmarkCommand } from "../../plans/benchmark/command";
import { flagsOfWorkload } from "../../plans/benchmark/flags";
import { cosbenchFlags, runCosbench } from "../../plans/cosbench/run";
import { parsePair } from "../../plans/load-flags/upload-flags";
import { loadWorkload, workloads } from "../../plans/workloads/index";

/** The file decides which flags apply, so all flags are accepted as text and checked after it is read. */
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
  const { readYamlTemplate } = await import("../../flags/yaml-template");
  const { flagTextsOf, openConfig, refuseEmptyTargets } = await import("../../plans/benchmark/warp-config");
  const root = readYamlTemplate(readTextFile(path), path, variables);
  const { benchmark, body } = openConfig(root);
  const command = benchmarkCommand(await loadWorkload(benchmark.text, `${benchmark.where}: `));
  const texts = new Map([...flagTextsOf(benchmark.text, body, flagsOf(command)), ...overrides]);
  refuseEmptyTargets(root, benchmark.text, texts, flagsOf(command));
  return runWith(benchmark.text, command, texts);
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
