import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { connect as connectTcp, isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls, createSecureContext, type SecureContext } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { bracketed } from "@weft/shared/plan/host-address";
import type { Endpoint, Target } from "@weft/shared/plan/target";
import { replyFailure } from "./failure";

/**
 * When a write fails, Node destroys the socket and loses any reply that has arrived but is not yet read. This happens
 * when a server rejects an upload early and closes. After this call the first such error goes to `onError` instead, and
 * the socket is read to its end.
 */
export function keepReadingAfterWriteError(socket: Duplex, onError: (error: Error) => void): void {
  const { _write: write, _writev: writeMany } = socket;
  let hasFailed = false;
  const diverted = (done: (error?: Error | null) => void) => (error?: NodeJS.ErrnoException | null) => {
    if (error?.code !== "EPIPE" && error?.code !== "ECONNRESET") return done(error);
    if (!hasFailed) onError(error);
    hasFailed = true;
    done();
  };
  socket._write = (chunk, encoding, done) => write.call(socket, chunk, encoding, diverted(done));
  socket._writev = (chunks, done) => writeMany!.call(socket, chunks, diverted(done));
}

/** Every socket of the thread reads into this, so a download allocates nothing. */
const readBuffer = Buffer.allocUnsafeSlow(256 * 1024);

export interface SocketEvents {
  onOpen(socket: Socket): void;
  /** The bytes are valid only during the call. */
  onBytes(length: number, bytes: Buffer): void;
  /** Without an error, the peer closed the connection. */
  onEnd(error?: unknown): void;
}

/** Opens a socket, and returns a function that closes it at any stage. */
export type Dial = (events: SocketEvents) => () => void;

const contexts = new WeakMap<object, SecureContext>();

function tlsOptions(tls: NonNullable<Target["tls"]>, host: string): object {
  const secureContext = contexts.get(tls) ?? createSecureContext({ ca: tls.ca });
  contexts.set(tls, secureContext);
  return { secureContext, rejectUnauthorized: !tls.insecure, servername: isIP(host) ? undefined : host };
}

function watch(socket: Socket, openEvent: string, events: SocketEvents): () => void {
  socket.setNoDelay(true);
  // Stay writable after the server closes: a write then shows whether the server had read the request.
  socket.allowHalfOpen = true;
  socket.once(openEvent, () => events.onOpen(socket));
  socket.on("error", (error) => events.onEnd(error)).on("end", () => events.onEnd());
  return () => socket.destroy();
}

export function proxyAuthorization(proxy: string): Record<string, string> {
  const { auth } = urlToHttpOptions(new URL(proxy));
  return auth ? { "proxy-authorization": `Basic ${Buffer.from(auth).toString("base64")}` } : {};
}

function direct({ host, port, address }: Endpoint, tls: Target["tls"], localAddress: string | undefined): Dial {
  return (events) => {
    const callback = (length: number, bytes: Uint8Array): boolean => {
      events.onBytes(length, bytes as Buffer);
      return true;
    };
    const family = localAddress ? isIP(localAddress) : undefined;
    const options = { host: address ?? host, port, localAddress, family, onread: { buffer: readBuffer, callback } };
    return tls
      ? watch(connectTls({ ...options, ...tlsOptions(tls, host) }), "secureConnect", events)
      : watch(connectTcp(options), "connect", events);
  };
}

function tunnelled(
  { host, port, address }: Endpoint,
  proxy: string,
  tls: NonNullable<Target["tls"]>,
  localAddress: string | undefined,
): Dial {
  const { origin, protocol } = new URL(proxy);
  const path = `${bracketed(address ?? host)}:${port}`;
  const options = {
    method: "CONNECT",
    path,
    headers: { host: path, ...proxyAuthorization(proxy) },
    agent: false,
    localAddress,
  };
  return (events) => {
    const request = (protocol === "https:" ? httpsRequest : httpRequest)(origin, options);
    let close = (): unknown => request.destroy();
    request.on("error", (error) => events.onEnd(error));
    request.on("connect", ({ statusCode = 0 }, socket) => {
      close = () => socket.destroy();
      if (statusCode !== 200)
        return events.onEnd(replyFailure(statusCode, "ProxyRefused", `The proxy refused a tunnel to ${path}.`));
      // A TLS socket over another socket has no `onread`.
      const secure = connectTls({ socket, host, ...tlsOptions(tls, host) });
      close = watch(secure, "secureConnect", events);
      secure.on("data", (bytes: Buffer) => events.onBytes(bytes.length, bytes));
    });
    request.end();
    return () => close();
  };
}

/** Plain HTTP through a proxy goes to the proxy itself, and names the whole URL in each request. */
export function dialerOf(endpoint: Endpoint, tls: Target["tls"], localAddress: string | undefined): Dial {
  if (!endpoint.proxy) return direct(endpoint, tls, localAddress);
  if (tls) return tunnelled(endpoint, endpoint.proxy, tls, localAddress);
  const { hostname, port, protocol } = urlToHttpOptions(new URL(endpoint.proxy));
  const secure = protocol === "https:";
  return direct(
    { host: hostname!, port: Number(port ?? (secure ? 443 : 80)) },
    secure ? { insecure: false } : undefined,
    localAddress,
  );
}
