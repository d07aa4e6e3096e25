import { once } from "node:events";
import { afterAll } from "vitest";
import { WebSocketServer } from "ws";
import { encodeFrame } from "../../packages/shared/src/protocol/frame";
import { PROTOCOL } from "../../packages/shared/src/protocol/messages";
import { actAsAgent } from "../support/agent-handshake";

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
    let sequence = 0;
    const put = (entry) => socket.send(encodeFrame({ type: "entry", sequence: ++sequence, entry }));
    actAsAgent(socket, "fake", ({ type, command, id }) => type === "command" && onCommand(command, put, id));
  });
