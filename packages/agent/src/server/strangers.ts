import type { Server, Socket } from "node:net";

export const MAX_STRANGERS = 128;

/** A TLS socket and the TCP socket under it have this in common. */
const peerOf = ({ remoteAddress, remotePort }: Socket): string => `${remoteAddress} ${remotePort}`;

/**
 * Caps the connections that have not completed a coordinator's handshake, so that they cannot use up the descriptors
 * that the load needs. The oldest gives way, or idle ones would keep the owner out. Returns what exempts a socket.
 */
export function limitStrangers(server: Server): (socket: Socket) => void {
  const strangers = new Map<string, Socket>();
  server.on("connection", (socket: Socket) => {
    const peer = peerOf(socket);
    strangers.set(peer, socket);
    socket.once("close", () => strangers.get(peer) === socket && strangers.delete(peer));
    if (strangers.size <= MAX_STRANGERS) return;
    const [oldestPeer, oldest] = strangers.entries().next().value!;
    strangers.delete(oldestPeer);
    oldest.destroy();
  });
  return (socket) => void strangers.delete(peerOf(socket));
}
