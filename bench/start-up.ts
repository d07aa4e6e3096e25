import { alternate, printTable, verdict, whole } from "./support/figures";
import { start, WEFT } from "./support/processes";

const timed = (args) => async () => {
  const startedMs = performance.now();
  await start([process.execPath, ...args], { stdio: "ignore" }).ended;
  return { ms: performance.now() - startedMs };
};

export async function startUp() {
  const { node, help, flags } = await alternate(
    { node: timed(["-e", ""]), help: timed([WEFT, "--help"]), flags: timed([WEFT, "get", "--help"]) },
    15,
  );
  const limitMs = 2 * node.ms + 100;
  printTable(
    ["Command", "Time", "Target"],
    [
      ["node, doing nothing", `${whole(node.ms)} ms`],
      ["weft --help", `${whole(help.ms)} ms`, verdict(`${whole(limitMs)} ms`, help.ms < limitMs)],
      ["weft get --help", `${whole(flags.ms)} ms`],
    ],
  );
}
