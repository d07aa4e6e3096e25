import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "@weft/shared/base/errors";
import * as buckets from "./buckets";
import { type Call, parseCall, readBody } from "./call";
import * as multipart from "./multipart";
import * as objects from "./objects";
import { errorReply, type Reply, S3Failure, sendReply } from "./reply";
import { Store } from "./store";

const HANDLERS: Record<string, (store: Store, call: Call) => Reply> = { ...buckets, ...objects, ...multipart };

export const failureReply = (error: unknown): Reply =>
  error instanceof S3Failure
    ? errorReply(error.status, error.code, error.message)
    : errorReply(500, "InternalError", messageOf(error));

/** Carries out a call whose body has been read. */
export function answer(store: Store, call: Call): Reply {
  const handler = HANDLERS[call.operation];
  try {
    return handler?.(store, call) ?? errorReply(501, "NotImplemented", "The embedded server lacks this operation.");
  } catch (error) {
    return failureReply(error);
  }
}

/** Binds to loopback only, since nothing is authenticated. Resolves with the port. */
export async function listenOnLoopback(server: Server, port = 0): Promise<number> {
  server.keepAliveTimeout = 0;
  await once(server.listen({ port, host: "127.0.0.1", backlog: 8192 }), "listening");
  return (server.address() as AddressInfo).port;
}

export interface EmbeddedS3Options {
  /** By default a free one. */
  port?: number;
  /** Writes past this get a 507. 1 GiB by default. */
  maxBytes?: number;
  /** Buckets to start with. */
  buckets?: string[];
}

export interface EmbeddedS3 {
  port: number;
  store: Store;
  close(): Promise<void>;
}

/** An in-memory S3 server on loopback. It accepts any credentials, and has no versioning. */
export async function startEmbeddedS3(options: EmbeddedS3Options = {}): Promise<EmbeddedS3> {
  const store = new Store(options.maxBytes);
  for (const name of options.buckets ?? []) store.create(name);
  const serve = async (request: IncomingMessage): Promise<Reply> => {
    const call = parseCall(request);
    await readBody(request, call, store.quota.maxBytes);
    return answer(store, call);
  };
  const server = createServer(async (request, response) =>
    sendReply(response, await serve(request).catch(failureReply)),
  );
  const close = async (): Promise<void> => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  return { port: await listenOnLoopback(server, options.port), store, close };
}
