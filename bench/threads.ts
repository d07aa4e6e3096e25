// Threads that shared something would each do less per CPU-second as more are added.
import { alternate, percent, printTable, whole } from "./support/figures";
import { startAgent, startNullServer } from "./support/processes";
import { KiB, MiB, nullSet, sample, startGroup } from "./support/runs";

const CASES = [
  { title: "4 KiB GET", type: "get", bytes: 4 * KiB },
  { title: "10 MiB PUT, signed", type: "put", bytes: 10 * MiB },
];

export async function threads() {
  const server = await startNullServer();
  const rows = [];
  for (const { title, type, bytes } of CASES) {
    const withThreads = (workers) => async () => {
      const agent = await startAgent({ workers });
      const end = startGroup(server, agent, nullSet(bytes), { workers: 32 * workers, operations: [{ type }] });
      // Large uploads end in bursts, so their bytes are counted.
      const figures = await sample(server, agent.pid, [bytes < MiB ? type : "bodyBytes"], { warmupMs: 2000 });
      await end();
      await agent.stop();
      return figures;
    };
    const results = await alternate({ 1: withThreads(1), 2: withThreads(2) });
    for (const [count, { perSecond, perCpuSecond, cpu, serverCpu }] of Object.entries(results)) {
      const growth = (perSecond / results[1].perSecond).toFixed(2);
      rows.push([
        title,
        count,
        bytes < MiB ? whole(perSecond) : `${whole(perSecond / MiB)} MiB`,
        growth,
        (perCpuSecond / results[1].perCpuSecond).toFixed(2),
        `${percent(cpu)}, ${percent(serverCpu)}`,
      ]);
    }
  }
  await server.stop();
  printTable(
    ["Case", "Threads", "Per second", "× one thread", "Per CPU-second, × one thread", "CPU: agent, server"],
    rows,
  );
}
