import { once } from "node:events";
import { afterAll } from "vitest";
import { WebSocketServer } from "ws";
import { decodeToAgent, encodeFrame } from "../../packages/shared/src/protocol/frame";
import { PROTOCOL } from "../../packages/shared/src/protocol/messages";

const servers = [];
afterAll(() => {
  for (const server of servers) server.close();
});

/** A WebSocket server on loopback that adds these headers to its handshake. Returns its address. */
export async function listenForSockets(headers, onSocket = (_socket) => {}) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  servers.push(server);
  server.on("headers", (lines) => lines.push(...headers));
  server.on("connection", (socket) => onSocket(socket.on("error", () => {})));
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** An agent that answers pings and grants any claim. `onCommand(command, put, id)` gives its entries. */
export const startFakeAgent = (onCommand) =>
  listenForSockets([`weft-protocol: ${PROTOCOL}`], (socket) => {
    const send = (message) => socket.send(encodeFrame(message));
    let sequence = 0;
    const put = (entry) => send({ type: "entry", sequence: ++sequence, entry });
    send({ type: "hello", identity: "fake", cores: 1 });
    socket.on("message", (frame) => {
      const message = decodeToAgent(frame);
      if (message.type === "ping")
        send({ ...message, type: "pong", monotonicMs: performance.now(), wallMs: Date.now() });
      if (message.type === "claim") send({ type: "attached", originMs: performance.now(), offsetMs: message.offsetMs });
      if (message.type === "command") onCommand(message.command, put, message.id);
      if (message.type === "release") socket.close();
    });
  });
