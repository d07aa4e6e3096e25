// One standing agent through 200 short runs.
import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable, verdict, whole } from "./support/figures";
import { openDescriptors, residentMB, startAgent, startNullServer } from "./support/processes";
import { KiB, nullSet, runGroups } from "./support/runs";

export async function soak() {
  const [server, agent] = await Promise.all([startNullServer(), startAgent({ workers: 2 })]);
  const group = { workers: 16, operations: ["get", "put", "delete"].map((type) => ({ type })), stop: { count: 2000 } };
  const after = { memory: [], descriptors: [] };
  for (let run = 1; run <= 200; run++) {
    await runGroups(server, [agent.address], [nullSet(4 * KiB)], [group]);
    if ((run <= 15 || run > 20) && run <= 195) continue;
    await sleep(200);
    after.memory.push(residentMB(agent.pid));
    after.descriptors.push(openDescriptors(agent.pid));
  }
  await Promise.all([agent.stop(), server.stop()]);
  const row = (title, values) => {
    const [early, late] = [median(values.slice(0, 5)), median(values.slice(5))];
    return [title, whole(early), whole(late), verdict("within 10%", late <= early * 1.1)];
  };
  printTable(
    ["Median of five", "After runs 16 to 20", "After runs 196 to 200", "Target"],
    [row("Resident MB", after.memory), row("Open descriptors, sockets included", after.descriptors)],
  );
}
