import { monotonicMs } from "@weft/shared/clock";
import type { AccessKeys, Endpoint, Target } from "@weft/shared/plan/target";
import { PIECE_BYTES } from "../payload/content";
import type { Attempt } from "./attempt";
import { type Connection, STALE } from "./connection";
import { Exchange } from "./exchange";
import { type Failure, replyFailure } from "./failure";
import { messageOf, type S3Request, type Signing } from "./request";
import { type Network, Route } from "./route";
import { NO_HEADERS, SignerV4 } from "./sigv4";
import type { Transport } from "./transport";
import { Uplink } from "./uplink";
import { elementText } from "./xml";

export interface ClientOptions {
  target: Target;
  /** The most requests that the whole agent has in flight, which sizes the upload buffers. */
  agentLanes: number;
  localAddress?: string;
  /** Added to `monotonicMs()` it gives the time to sign with. */
  epochOffsetMs: number;
}

/** weft's own S3 transport: one thread's signer and connections. */
export class WireClient implements Network, Transport {
  readonly uplink: Uplink;
  readonly traffic = { receivedBytes: 0, sentBytes: 0 };
  readonly keepAlive: boolean;
  readonly localAddress: string | undefined;
  readonly connections = new Set<Connection>();
  readonly signing: Signing;
  private readonly target: Target;
  private readonly epochOffsetMs: number;
  /** By endpoint and, where it is part of the host name, by bucket. */
  private readonly routes = new Map<Endpoint, Map<string, Route>>();
  private readonly publicRoute: Route | undefined;
  private refusal: Failure | undefined;

  constructor({ target, agentLanes, localAddress, epochOffsetMs }: ClientOptions) {
    this.target = target;
    this.epochOffsetMs = epochOffsetMs;
    this.localAddress = localAddress;
    this.keepAlive = target.keepAlive;
    this.uplink = new Uplink(agentLanes);
    const chunkBytes = Math.min(PIECE_BYTES, this.uplink.sliceBytes);
    this.signing = { signer: undefined, version: target.signature, signPayload: target.signPayload, chunkBytes };
    if (target.credentials.kind === "keys") this.setKeys(target.credentials);
    const base = target.publicBase;
    this.publicRoute =
      base && new Route(base.endpoint, base.tls ? (target.tls ?? { insecure: false }) : undefined, this);
  }

  setKeys(keys: AccessKeys): void {
    this.signing.signer = new SignerV4(keys, this.target.region || "us-east-1");
  }

  epochMs(): number {
    return monotonicMs() + this.epochOffsetMs;
  }

  routeTo(endpoint: Endpoint, bucket: string): Route {
    const subdomain = this.target.lookup === "host" ? `${bucket}.` : "";
    let routes = this.routes.get(endpoint);
    if (!routes) {
      routes = new Map();
      this.routes.set(endpoint, routes);
    }
    let route = routes.get(subdomain);
    if (!route) {
      route = new Route({ ...endpoint, host: subdomain + endpoint.host }, this.target.tls, this);
      routes.set(subdomain, route);
    }
    return route;
  }

  /** Resolves with a 2xx reply, and otherwise rejects with a Failure. */
  async send(attempt: Attempt, request: S3Request): Promise<Exchange> {
    let exchange: Exchange;
    attempt.httpRequests++;
    try {
      exchange = await this.transmit(attempt, request, false);
    } catch (failure) {
      if (failure !== STALE) throw failure;
      attempt.resends++;
      exchange = await this.transmit(attempt, request, true);
    }
    if (!exchange.succeeded) throw failureIn(exchange, exchange.text());
    return exchange;
  }

  /** Signs a request and drops it. The first signature takes milliseconds, which would delay the common start. */
  rehearse(route: Route): void {
    messageOf({ method: "GET", bucket: "", key: "key", headers: NO_HEADERS }, route, "/", this.signing, this.epochMs());
  }

  checkTimeouts(nowMs: number): void {
    for (const connection of this.connections) connection.check(nowMs, this.target.stallTimeoutMs);
  }

  abort(failure: Failure): void {
    this.refusal = failure;
    for (const connection of this.connections) connection.close(failure);
  }

  resume(): void {
    this.refusal = undefined;
  }

  private transmit(attempt: Attempt, request: S3Request, afresh: boolean): Promise<Exchange> {
    if (this.refusal) throw this.refusal;
    const publicRoute = request.auth === "anonymous" ? this.publicRoute : undefined;
    attempt.servedBy = publicRoute?.label;
    const route = publicRoute ?? this.routeTo(attempt.endpoint, request.bucket);
    const root = publicRoute
      ? this.target.publicBase!.path.replace(/\/?$/, "/")
      : this.target.lookup === "host"
        ? "/"
        : `/${request.bucket}/`;
    const { head, body } = messageOf(request, route, root, this.signing, this.epochMs());
    return (afresh ? route.open() : route.take()).send(
      new Exchange(attempt, head, body, request.method === "HEAD", request.sink),
    );
  }
}

/** The failure that an S3 error document describes. Its other elements echo the request's headers, so they are dropped. */
export function failureIn({ reply }: Exchange, document: string): Failure {
  const code = elementText(document, "Code") ?? reply!.header("x-minio-error-code");
  const requestId = reply!.header("x-amz-request-id") ?? elementText(document, "RequestId");
  return replyFailure(reply!.status, code, elementText(document, "Message") ?? "", requestId);
}
