import { type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { VERSION } from "@weft/shared/base/bundle";
import { MAX_FRAME_BYTES } from "@weft/shared/protocol/frame";
import { CHANNEL_PATH, PROTOCOL, PROTOCOL_HEADER, VERSION_HEADER } from "@weft/shared/protocol/messages";
import { WebSocketServer } from "ws";
import { Connection } from "./connection";
import type { RunTable } from "./run-table";
import type { Settings } from "./settings";

export const MAX_PENDING_HANDSHAKES = 128;

/** A key that is the same for a TLS socket and its underlying TCP socket. */
const peerOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * Caps the connections that have not completed a coordinator's handshake, so that they cannot use up the descriptors
 * that the load needs. The oldest is closed first, so idle connections cannot lock out a real coordinator. Returns a
 * function that exempts a socket from the cap.
 */
export function limitPendingHandshakes(server: Server): (socket: Socket) => void {
  const pending = new Map<string, Socket>();
  server.on("connection", (socket: Socket) => {
    const peer = peerOf(socket);
    pending.set(peer, socket);
    socket.once("close", () => pending.get(peer) === socket && pending.delete(peer));
    if (pending.size <= MAX_PENDING_HANDSHAKES) return;
    const [oldestPeer, oldest] = pending.entries().next().value!;
    pending.delete(oldestPeer);
    oldest.destroy();
  });
  return (socket) => void pending.delete(peerOf(socket));
}

const VERSION_HEADERS = [`${PROTOCOL_HEADER}: ${PROTOCOL}`, `${VERSION_HEADER}: ${VERSION}`];

function refusalOf({ url, headers }: IncomingMessage): { status: number; reason: string } | undefined {
  // Any web page may open a WebSocket to loopback, but browsers always send an Origin header.
  if ("origin" in headers || "sec-websocket-origin" in headers)
    return { status: 403, reason: "it came from a browser" };
  if (url !== CHANNEL_PATH) return { status: 404, reason: "it asked for another path" };
  if (headers[PROTOCOL_HEADER] === String(PROTOCOL)) return undefined;
  return { status: 426, reason: "it came from warp or another version of weft" };
}

/** Takes coordinators' WebSocket handshakes on the server. Returns a function that drops every connection. */
export function acceptCoordinators(server: Server, runTable: RunTable, settings: Settings): () => void {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  const exempt = limitPendingHandshakes(server);
  sockets.on("headers", (headers) => headers.push(...VERSION_HEADERS));
  server.on("upgrade", (request, socket, head) => {
    const peer = request.socket.remoteAddress?.replace(/^::ffff:/, "") ?? "";
    const refusal = refusalOf(request);
    if (!refusal) {
      exempt(request.socket);
      sockets.handleUpgrade(request, socket, head, (accepted) => new Connection(accepted, peer, runTable, settings));
      return;
    }
    settings.log.warn({ peer, reason: refusal.reason }, "handshake refused");
    const lines = [`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`, ...VERSION_HEADERS];
    socket.on("error", () => socket.destroy());
    socket.end(`${lines.join("\r\n")}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () => socket.destroy());
  });
  return () => {
    for (const socket of sockets.clients) socket.terminate();
  };
}
