import { monotonicMs } from "@weft/shared/clock";
import { messageOf, WeftError } from "@weft/shared/errors";
import { decodeToAgent, encodeFrame } from "@weft/shared/protocol/frame";
import { LEASE_MS } from "@weft/shared/protocol/lease";
import type { ToAgent, ToCoordinator } from "@weft/shared/protocol/messages";
import type { WebSocket } from "ws";
import type { Desk, Refusal } from "./desk";
import type { Settings } from "./settings";
import { type Peer, Tenancy } from "./tenancy";

/** A peer that asks and never reads would otherwise fill the agent's memory with answers. */
const MAX_UNSENT_ANSWERS = 1000;

/** One WebSocket. Whatever goes wrong on it closes it and nothing else. */
export class Connection implements Peer {
  private tenancy?: Tenancy;
  private unsentAnswers = 0;
  private readonly idle: NodeJS.Timeout;

  constructor(
    private readonly socket: WebSocket,
    readonly address: string,
    private readonly desk: Desk,
    private readonly settings: Settings,
  ) {
    this.idle = setTimeout(() => this.drop(), LEASE_MS.usual);
    socket.on("message", (frame) => this.receive(frame as Buffer));
    socket.on("error", (error) => this.reject(error));
    socket.on("close", () => {
      clearTimeout(this.idle);
      this.held?.detach();
    });
    this.send({ type: "hello", identity: settings.identity, cores: settings.cores });
  }

  send(message: ToCoordinator): void {
    if (++this.unsentAnswers > MAX_UNSENT_ANSWERS) throw new WeftError("bad-peer", "the peer does not read");
    this.socket.send(encodeFrame(message), () => this.unsentAnswers--);
  }

  readonly sendFrame = (frame: Uint8Array): void => this.socket.send(frame);

  drop(): void {
    this.socket.terminate();
  }

  /** The run that this connection holds, unless a newer one has taken it over. */
  private get held(): Tenancy | undefined {
    return this.tenancy?.peer === this ? this.tenancy : undefined;
  }

  private reject(error: unknown): void {
    this.settings.log.warn({ peer: this.address, reason: messageOf(error) }, "connection dropped");
    this.drop();
  }

  private receive(frame: Buffer): void {
    if (this.socket.readyState !== this.socket.OPEN) return;
    try {
      this.idle.refresh();
      this.held?.renew();
      this.handle(decodeToAgent(frame), this.held);
    } catch (error) {
      this.reject(error);
    }
  }

  private handle(message: ToAgent, held: Tenancy | undefined): void {
    if (message.type === "ping") {
      this.send({ type: "pong", sentMs: message.sentMs, monotonicMs: monotonicMs(), wallMs: Date.now() });
      if (held) held.offsetMs = message.offsetMs ?? held.offsetMs;
    } else if (message.type === "claim" && !held) this.admit(this.desk.claim(message, this));
    else if (message.type === "resume" && !held) this.admit(this.desk.resume(message, this));
    else if (message.type === "command" && held) held.command(message.id, message.command);
    else if (message.type === "ack" && held) held.outbox.acknowledge(message.sequence);
    else if (message.type === "release" && held) void this.desk.release(held, "the coordinator released it");
    else throw new WeftError("bad-message", `"${message.type}" came out of turn`);
  }

  private admit(answer: Tenancy | Refusal): void {
    if (answer instanceof Tenancy) {
      this.tenancy = answer;
      return;
    }
    this.settings.log.warn({ peer: this.address, reason: answer.message }, "run refused");
    this.send({ type: "refused", ...answer });
  }
}
