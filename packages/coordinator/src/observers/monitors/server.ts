import { type AddressInfo, isIP } from "node:net";
import { messageOf, WeftError } from "@weft/shared/base/errors";
import { bracketed } from "@weft/shared/plan/host-address";
import fastify, { type FastifyInstance } from "fastify";
import { onStopSignal } from "../../run/signals";
import type { ListenAddress } from "./address";

const isLoopback = (address: string): boolean => /^(127\.|::1$|::ffff:127\.)/.test(address);

/**
 * Guards against DNS rebinding, where a web page points its own name at 127.0.0.1 and then reads from there. Such
 * requests carry that name, so a loopback server accepts only IP addresses, `localhost` and `givenHost`.
 */
function isOwnName(hostHeader: string | undefined, givenHost: string): boolean {
  const name = URL.parse(`http://${hostHeader ?? ""}`)?.hostname ?? "";
  return isIP(name.replace(/^\[|\]$/g, "")) !== 0 || name === "localhost" || name === givenHost.toLowerCase();
}

/** A small HTTP server for one flag. It never keeps the process alive by itself. */
export class MonitorServer {
  readonly app: FastifyInstance = fastify({ forceCloseConnections: true });

  constructor(
    private readonly flag: string,
    private readonly address: ListenAddress,
  ) {
    this.app.addHook("onRequest", async (request, reply) => {
      reply.headers({ "cache-control": "no-store", "x-content-type-options": "nosniff" });
      if (this.isPrivate && !isOwnName(request.headers.host, address.host)) {
        return reply.code(403).send("This server is on loopback. Call it by its address or as localhost.\n");
      }
    });
  }

  get isPrivate(): boolean {
    return isLoopback(this.bound?.address ?? "127.0.0.1");
  }

  /** Resolves with the server's URL. */
  async listen(): Promise<string> {
    const { host, port } = this.address;
    try {
      await this.app.listen({ host, port });
    } catch (error) {
      throw new WeftError("cannot-listen", `--${this.flag}: ${messageOf(error)}. Give it a free port on this machine.`);
    }
    this.app.server.unref();
    return `http://${bracketed(host)}:${this.bound!.port}`;
  }

  /** Keeps the process alive until `until` resolves or a signal comes, then closes. */
  async holdOpen(until: Promise<unknown>): Promise<void> {
    this.app.server.ref();
    let stopListening = (): void => {};
    await Promise.race([until, new Promise((resolve) => (stopListening = onStopSignal(resolve)))]);
    stopListening();
    await this.app.close();
  }

  private get bound(): AddressInfo | null {
    return this.app.server.address() as AddressInfo | null;
  }
}
