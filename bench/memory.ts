// The peak resident size of a fresh agent with two worker threads.
import { printTable, verdict, whole } from "./support/figures";
import { residentMB, startAgent, startNullServer } from "./support/processes";
import { KiB, MiB, nullSet, runGroups } from "./support/runs";

const mixed = ["get", "stat", "put", "put", "delete"];
const CASES = [
  { title: "4 KiB mixed, 2,500 objects, 5 s", types: mixed, set: nullSet(4 * KiB, { count: 2500 }) },
  { title: "4 KiB mixed, 10⁹ objects, 5 s", types: mixed, set: nullSet(4 * KiB) },
  { title: "4 KiB mixed, 10⁹ objects, 30 s", types: mixed, set: nullSet(4 * KiB), stop: { durationMs: 30_000 } },
  { title: "4 KiB mixed, 10⁹ objects, 2 min", types: mixed, set: nullSet(4 * KiB), stop: { durationMs: 120_000 } },
  { title: "10 MiB GET and PUT", types: ["get", "put"], set: nullSet(10 * MiB), workers: 4 },
  { title: "5 GiB GET and PUT", types: ["get", "put"], set: nullSet(5120 * MiB), workers: 4, stop: { count: 4 } },
  {
    title: "16,384 GETs of 4 KiB in flight, each held 1 s",
    types: ["get"],
    set: nullSet(4 * KiB, { delayUs: 1e6 }),
    workers: 16_384,
    limitMB: 1000,
  },
  {
    title: "16,384 PUTs of 256 KiB in flight",
    types: ["put"],
    set: nullSet(256 * KiB),
    workers: 16_384,
    limitMB: 1000,
  },
];

export async function memory(filter) {
  const rows = [];
  for (const { title, types, set, workers = 32, stop = { durationMs: 5000 }, limitMB } of CASES.filter(({ title }) =>
    title.match(filter),
  )) {
    const [server, agent] = await Promise.all([startNullServer(), startAgent({ workers: 2 })]);
    const { total } = await runGroups(
      server,
      [agent.address],
      [set],
      [{ workers, operations: types.map((type) => ({ type })), stop }],
    );
    const peakMB = residentMB(agent.pid, "VmHWM");
    await Promise.all([agent.stop(), server.stop()]);
    rows.push([title, whole(total.requests), `${whole(peakMB)} MB`, limitMB && verdict("1 GB", peakMB < limitMB)]);
  }
  printTable(["Case", "Requests", "Peak", "Target"], rows);
}
