import { type Endpoint, endpointLabel, type Target } from "@weft/shared/plan/target";
import type { Failure } from "../s3/http1/failure";
import type { HostEvent } from "./assignment";

/** A single reset can happen by chance. This many transport failures in a row mean that the host is down. */
const FAILURES_TO_BACK_OFF = 3;
const FIRST_PROBE_MS = 250;
const SLOWEST_PROBE_MS = 2000;

export class Host {
  inFlight = 0;
  /** Orders the hosts by when each last finished an operation. */
  lastTurn = 0;
  failuresInRow = 0;
  probeAtMs = 0;
  probeGapMs = FIRST_PROBE_MS;

  constructor(
    readonly endpoint: Endpoint,
    readonly label: string,
  ) {}

  get isDown(): boolean {
    return this.failuresInRow >= FAILURES_TO_BACK_OFF;
  }
}

/**
 * Chooses each operation's host. A dead host fails fast, so it would always look the least busy. It is therefore
 * skipped while another host is healthy, and probed with one real operation at a time.
 */
export class HostPool {
  private readonly hosts: Host[];
  private readonly roundRobin: boolean;
  private cursor = 0;
  private turn = 0;
  private downCount = 0;

  /** Threads start at different `offset`s, so that few workers still cover all hosts. */
  constructor(
    { endpoints, tls, hostSelect }: Target,
    offset: number,
    private readonly report: (event: HostEvent) => void,
  ) {
    this.hosts = endpoints.map((_, at) => {
      const endpoint = endpoints[(at + offset) % endpoints.length]!;
      return new Host(endpoint, endpointLabel(endpoint, tls !== undefined));
    });
    this.roundRobin = hostSelect === "roundrobin";
  }

  /** The hosts in the order in which idle lanes will take them. */
  get upcoming(): Host[] {
    const { hosts, cursor } = this;
    return this.roundRobin
      ? [...hosts.slice(cursor), ...hosts.slice(0, cursor)]
      : hosts.toSorted((one, other) => one.lastTurn - other.lastTurn);
  }

  pick(nowMs: number): Host {
    const host = this.roundRobin ? this.nextInTurn(nowMs) : this.leastBusy(nowMs);
    host.inFlight++;
    return host;
  }

  release(host: Host, failure: Failure | undefined, nowMs: number): void {
    host.inFlight--;
    host.lastTurn = ++this.turn;
    if (this.hosts.length === 1) return;
    if (failure?.isTransport) this.failed(host, failure, nowMs);
    else if (host.failuresInRow > 0) this.answered(host, nowMs);
  }

  private isUsable(host: Host, nowMs: number): boolean {
    return !host.isDown || this.downCount === this.hosts.length || (host.inFlight === 0 && nowMs >= host.probeAtMs);
  }

  private nextInTurn(nowMs: number): Host {
    for (;;) {
      const host = this.hosts[this.cursor]!;
      this.cursor = (this.cursor + 1) % this.hosts.length;
      if (this.isUsable(host, nowMs)) return host;
    }
  }

  private leastBusy(nowMs: number): Host {
    let best: Host | undefined;
    for (const host of this.hosts) {
      const isBetter =
        !best || host.inFlight < best.inFlight || (host.inFlight === best.inFlight && host.lastTurn < best.lastTurn);
      if (isBetter && this.isUsable(host, nowMs)) best = host;
    }
    return best!;
  }

  private failed(host: Host, failure: Failure, nowMs: number): void {
    if (host.isDown && nowMs >= host.probeAtMs) host.probeGapMs = Math.min(SLOWEST_PROBE_MS, host.probeGapMs * 2);
    host.probeAtMs = nowMs + host.probeGapMs;
    if (++host.failuresInRow !== FAILURES_TO_BACK_OFF) return;
    this.downCount++;
    const message = `${host.label} is failing (${failure.errorClass}). It gets only probes while another host is healthy.`;
    this.report({ code: "host-down", host: host.label, message, atMs: nowMs });
  }

  private answered(host: Host, nowMs: number): void {
    if (host.isDown) {
      this.downCount--;
      this.report({ code: "host-up", host: host.label, message: `${host.label} answers again.`, atMs: nowMs });
    }
    host.failuresInRow = 0;
    host.probeGapMs = FIRST_PROBE_MS;
  }
}
