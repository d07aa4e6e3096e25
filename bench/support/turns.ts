// A shared machine's speed changes from second to second. Clients that take short turns meet the same machine.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuSeconds } from "./processes";
import { countOf, untilRequests } from "./runs";

const TURN_MS = 200;
const TURNS = 12;

/**
 * Warms each client up, then lets them run in turn, and gives each one's figures by its name. A client has the `kinds`
 * of work that the server counts for it, a `warmupMs`, and `start(host)`, which sets it on 127.0.0.`host` and gives its
 * `pid` and `end()`.
 */
export async function takeTurns(server, clients) {
  const running = [];
  for (const [name, { kinds, warmupMs = 300, start }] of Object.entries(clients)) {
    const host = running.length + 1;
    const idle = await server.tally(host);
    const { pid, end } = start(host);
    await untilRequests(server, kinds, idle, host);
    await sleep(warmupMs);
    process.kill(pid, "SIGSTOP");
    running.push({ name, host, kinds, pid, end, seconds: 0, serverCpu: 0 });
  }
  const read = async ({ host, kinds, pid }) => ({
    work: countOf(await server.tally(host), kinds),
    cpu: cpuSeconds(pid),
  });
  await sleep(TURN_MS);
  for (const client of running) client.before = await read(client);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const client of running) {
      const [startedMs, serverCpu] = [performance.now(), cpuSeconds(server.pid)];
      process.kill(client.pid, "SIGCONT");
      await sleep(TURN_MS);
      process.kill(client.pid, "SIGSTOP");
      client.seconds += (performance.now() - startedMs) / 1000;
      client.serverCpu += cpuSeconds(server.pid) - serverCpu;
    }
  }
  await sleep(TURN_MS);
  const figures = {};
  for (const client of running) {
    const { name, before, seconds, serverCpu } = client;
    const after = await read(client);
    const cpu = after.cpu - before.cpu;
    figures[name] = {
      perCpuSecond: (after.work - before.work) / cpu,
      cpu: cpu / seconds,
      serverCpu: serverCpu / seconds,
    };
  }
  for (const { pid, end } of running) {
    process.kill(pid, "SIGCONT");
    await end();
  }
  return figures;
}
