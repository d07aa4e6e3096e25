import type { Socket } from "node:net";
import { monotonicMs } from "@weft/shared/clock";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { formatDuration } from "@weft/shared/units/format";
import { prefixViewer, type Slab } from "../payload/slab";
import { HEAD_ROOM_BYTES } from "./body";
import type { Dial, SocketEvents } from "./dial";
import type { Exchange } from "./exchange";
import { badReply, Failure, socketFailure } from "./failure";
import type { ReplyHead } from "./reply-head";
import { type ReplyListener, ReplyParser } from "./reply-parser";
import { headOf } from "./request";
import { afterReads, afterSigning, inUploadTurn } from "./rounds";
import type { Uplink } from "./uplink";

const CONNECT_TIMEOUT_MS = 15_000;
const IDLE_TIMEOUT_MS = 90_000;
/** A server's close of an idle connection reaches us within a round trip of the request that crossed it. */
const CROSSING_MS = 2000;
/** A reset says "idle too long" only of a connection that was idle. Of a busy one it is a fault to count. */
const IDLE_BEFORE_RESET_MS = 500;

/** The server had closed the connection before the request reached it. */
export const STALE: Failure = new Failure(ErrorClass.reset, "The server closed the connection without a reply.");

const prefixOf = prefixViewer();

/** A TLS socket takes no write at once, and may never finish an empty one. */
const isPlain = (socket: Socket): boolean => !("encrypted" in socket);

/** What a connection needs of the pool that holds it. */
export interface ConnectionHome {
  readonly uplink: Uplink;
  readonly traffic: { receivedBytes: number; sentBytes: number };
  readonly keepAlive: boolean;
  idle(connection: Connection): void;
  closed(connection: Connection, failure: Failure | undefined): void;
}

/** One HTTP/1.1 connection, carrying one exchange at a time. */
export class Connection implements SocketEvents, ReplyListener {
  isClosed = false;
  private socket: Socket | undefined;
  private readonly parser = new ReplyParser(this);
  private readonly hangUp: () => void;
  private exchange: Exchange | undefined;
  private slab: Slab | undefined;
  /** Time is known only to the last `check`, which spares the hot path a clock reading. */
  private progressed = true;
  private progressMs = monotonicMs();
  private quietMs = 0;
  /** How long the connection had been idle when this exchange took it, or -1 if it was opened for it. */
  private idledMs = -1;
  private heard = false;

  constructor(
    dial: Dial,
    private readonly home: ConnectionHome,
  ) {
    this.hangUp = dial(this);
  }

  send(exchange: Exchange): void {
    this.exchange = exchange;
    this.heard = false;
    this.idledMs = this.socket ? (this.progressed ? 0 : this.quietMs) : -1;
    this.progressed = true;
    this.parser.begin(exchange.bodiless);
    if (this.socket) afterSigning(this.writeRequest);
    else exchange.attempt.sentMs ||= monotonicMs();
  }

  /** Enforces the time-outs. */
  check(nowMs: number, stallTimeoutMs: number): void {
    if (this.progressed) this.progressMs = nowMs;
    this.progressed = false;
    this.quietMs = nowMs - this.progressMs;
    if (this.exchange && nowMs >= this.exchange.attempt.deadlineMs) this.close(OVER_TIME);
    else if (!this.socket) this.limitQuiet(Math.min(stallTimeoutMs, CONNECT_TIMEOUT_MS), "No connection");
    else this.limitQuiet(this.exchange ? stallTimeoutMs : IDLE_TIMEOUT_MS, "No progress");
  }

  /** Fails the exchange in flight, if there is one. */
  close(failure?: Failure): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.hangUp();
    this.home.closed(this, failure);
    const { exchange } = this;
    if (!exchange) return;
    this.exchange = undefined;
    exchange.attempt.repliedMs = 0;
    exchange.listener.onFailure(failure!);
  }

  onOpen(socket: Socket): void {
    this.socket = socket;
    this.progressed = true;
    if (this.exchange) return void this.writeRequest();
    // A thread's first write compiles much of Node's streams, which would delay the common start.
    if (isPlain(socket)) socket.write("", "latin1");
    this.home.idle(this);
  }

  onBytes(length: number, bytes: Buffer): void {
    this.home.traffic.receivedBytes += length;
    if (!this.exchange) {
      this.close();
      return;
    }
    this.heard = true;
    this.progressed = true;
    try {
      if (this.parser.feed(bytes, length)) this.finish(this.exchange);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.close(error);
    }
  }

  onHead(head: ReplyHead): void {
    this.exchange!.reply = head;
    this.exchange!.attempt.status = head.status;
  }

  onBody(bytes: Buffer, from: number, to: number): void {
    this.exchange!.takeBody(bytes, from, to);
  }

  onEnd(error?: unknown): void {
    const { exchange } = this;
    // An error's status says more than the way in which its body ended.
    if (exchange?.reply && (!exchange.succeeded || (!error && this.parser.endsAtClose))) {
      this.parser.reusable = false;
      this.finish(exchange);
    } else if (exchange?.reply) {
      this.close(
        new Failure(ErrorClass.shortBody, `The connection ended after ${exchange.bodyBytes} bytes of the body.`),
      );
    } else if (this.wasStale(error)) {
      this.close(STALE);
    } else {
      this.close(
        error instanceof Failure ? error : error ? socketFailure(error) : new Failure(ErrorClass.reset, STALE.message),
      );
    }
  }

  private wasStale(error: unknown): boolean {
    if (this.heard || this.idledMs < 0 || (!this.progressed && this.quietMs > CROSSING_MS)) return false;
    const code = (error as NodeJS.ErrnoException | undefined)?.code;
    return !error || code === "EPIPE" || (code === "ECONNRESET" && this.idledMs >= IDLE_BEFORE_RESET_MS);
  }

  private limitQuiet(limitMs: number, what: string): void {
    if (this.quietMs >= limitMs) this.close(new Failure(ErrorClass.timeout, `${what} for ${formatDuration(limitMs)}.`));
  }

  private finish(exchange: Exchange): void {
    const sentAll = exchange.body?.done ?? true;
    if (!sentAll && exchange.succeeded) {
      this.close(badReply("The server reported success before it had the whole body."));
      return;
    }
    this.exchange = undefined;
    if (sentAll && this.parser.reusable && this.home.keepAlive && (exchange.succeeded || !this.slab))
      this.home.idle(this);
    else this.close();
    exchange.attempt.repliedMs = monotonicMs();
    afterReads(() => exchange.listener.onReply(exchange));
  }

  private readonly writeRequest = (): void => {
    const { socket, exchange } = this;
    if (!socket || !exchange) return;
    const { body, attempt } = exchange;
    const head = headOf(exchange.message);
    attempt.sentMs ||= monotonicMs();
    const headAlone = !body || head.length > HEAD_ROOM_BYTES;
    if (headAlone) {
      this.home.traffic.sentBytes += head.length;
      socket.write(head, "latin1");
    }
    if (body) this.writeSlice(socket, headAlone ? "" : head);
  };

  private writeSlice(socket: Socket, head: string): void {
    const exchange = this.exchange!;
    const body = exchange.body!;
    const { uplink, traffic } = this.home;
    const slab = uplink.borrow();
    const end = body.next(slab, slab.write(head, 0, "latin1"), uplink.sliceBytesOf(body));
    if (body.done) exchange.attempt.lastByteMs = monotonicMs();
    traffic.sentBytes += end;
    const slice = prefixOf(slab, end);
    // The last slice seldom has to wait, and a write without a callback is cheaper.
    const mayBeTaken = body.done && isPlain(socket);
    if (mayBeTaken) socket.write(slice);
    if (mayBeTaken && socket.writableLength === 0) {
      uplink.giveBack(slab);
      return;
    }
    this.slab = slab;
    socket.write(mayBeTaken ? "" : slice, () => {
      uplink.giveBack(slab);
      if (this.slab === slab) this.slab = undefined;
      this.progressed = true;
      if (!body.done) inUploadTurn(() => this.continueUpload(socket, exchange));
    });
  }

  private continueUpload(socket: Socket, exchange: Exchange): void {
    // An error reply ends the upload: the server will not read the rest.
    if (this.exchange === exchange && (!exchange.reply || exchange.succeeded)) this.writeSlice(socket, "");
  }
}

export const OVER_TIME: Failure = new Failure(ErrorClass.timeout, "The operation took longer than --timeout.");
