import { fork } from "node:child_process";
import { once } from "node:events";
import { bundledFile } from "@weft/shared/base/bundle";
import type { Endpoint } from "@weft/shared/plan/target";

export interface NullServer {
  endpoint: Endpoint;
  close(): void;
}

/** Starts a null server on loopback. It is a process of its own, so that the agent's CPU time is the client's alone. */
export async function startNullServer(): Promise<NullServer> {
  const child = fork(bundledFile("null-server.worker.js"), { execArgv: [], env: {}, stdio: "ignore" });
  const [port] = await once(child, "message", { signal: AbortSignal.timeout(30_000) });
  return { endpoint: { host: "127.0.0.1", port }, close: () => child.kill() };
}
