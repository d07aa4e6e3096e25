import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { bundledFile } from "@weft/shared/bundle";
import type { Endpoint } from "@weft/shared/plan/target";

export interface NullServer {
  endpoint: Endpoint;
  close(): Promise<unknown>;
}

/** Starts a null server on loopback, on a thread of its own. */
export async function startNullServer(): Promise<NullServer> {
  const worker = new Worker(bundledFile("null-server.worker.js"));
  const [port] = await once(worker, "message");
  return { endpoint: { host: "127.0.0.1", port }, close: () => worker.terminate() };
}
