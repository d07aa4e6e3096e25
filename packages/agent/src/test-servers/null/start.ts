import { fork } from "node:child_process";
import { once } from "node:events";
import { bundledFile } from "@weft/shared/base/bundle";
import type { Endpoint } from "@weft/shared/plan/target";

export interface NullServer {
  endpoint: Endpoint;
  close(): void;
}

/** Starts a null server on loopback, in a separate process so that its CPU time does not count as the agent's. */
export async function startNullServer(): Promise<NullServer> {
  const child = fork(bundledFile("null-server.worker.js"), { execArgv: [], env: {}, stdio: "ignore" });
  const [port] = await once(child, "message", { signal: AbortSignal.timeout(30_000) });
  return { endpoint: { host: "127.0.0.1", port }, close: () => child.kill() };
}
