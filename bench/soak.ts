// One standing agent through many short runs.
import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable, verdict, whole } from "./support/figures";
import { openDescriptors, residentMB, startAgent, startNullServer } from "./support/processes";
import { KiB, nullSet, runGroups } from "./support/runs";

/** Each figure is the median after the five runs up to one of these. The target compares the first two. */
const MARKS = [20, 200, 400, 600];

export async function soak() {
  const [server, agent] = await Promise.all([startNullServer(), startAgent({ workers: 2 })]);
  const group = { workers: 16, operations: ["get", "put", "delete"].map((type) => ({ type })), stop: { count: 2000 } };
  const after = { memory: [], descriptors: [] };
  for (let run = 1; run <= MARKS.at(-1); run++) {
    await runGroups(server, [agent.address], [nullSet(4 * KiB)], [group]);
    if (!MARKS.some((mark) => run > mark - 5 && run <= mark)) continue;
    await sleep(200);
    after.memory.push(residentMB(agent.pid));
    after.descriptors.push(openDescriptors(agent.pid));
  }
  await Promise.all([agent.stop(), server.stop()]);
  const row = (title, values) => {
    const medians = MARKS.map((_, at) => median(values.slice(5 * at, 5 * at + 5)));
    return [title, ...medians.map(whole), verdict("200 within 10% of 20", medians[1] <= medians[0] * 1.1)];
  };
  printTable(
    ["After run", ...MARKS.map(String), "Target"],
    [row("Resident MB", after.memory), row("Open descriptors, sockets included", after.descriptors)],
  );
}
