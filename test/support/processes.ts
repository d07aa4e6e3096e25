import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const handedOut = new Set();

/** A free loopback port below the ephemeral range, where no outgoing connection can take it before it is used. */
export async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").catch(() => false);
    if (!isFree) continue;
    await once(server.close(), "close");
    return port;
  }
}

export const freePorts = (count) => Promise.all(Array.from({ length: count }, freePort));

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** Starts a server process and resolves once `isReady` returns something true without throwing. */
export async function startDaemon([command, ...args], { env = {}, isReady, timeoutMs = 120_000 }) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log = (log + text).slice(-8000)));
  const closed = once(child, "close").finally(() => running.delete(child));
  const stop = async () => {
    child.kill("SIGKILL");
    await closed;
  };

  const deadline = Date.now() + timeoutMs;
  let failure = "";
  while (running.has(child) && Date.now() < deadline) {
    try {
      if (await isReady()) return { child, stop };
    } catch (error) {
      failure = error.message;
    }
    await sleep(100);
  }
  await stop();
  throw new Error(`${command} did not become ready: ${failure}\n${log}`);
}
