import { decodeToAgent, encodeFrame } from "../../packages/shared/src/protocol/frame";

/** Plays an agent that answers pings and grants any claim. `onMessage` hears every message. Returns its clock's origin. */
export function actAsAgent(socket, identity, onMessage) {
  const send = (message) => socket.send(encodeFrame(message));
  const originMs = performance.now();
  send({ type: "hello", identity, cores: 1 });
  socket.on("message", (frame) => {
    const message = decodeToAgent(frame);
    if (message.type === "ping")
      send({ type: "pong", sentMs: message.sentMs, monotonicMs: performance.now(), wallMs: Date.now() });
    if (message.type === "claim") send({ type: "attached", originMs, offsetMs: message.offsetMs });
    if (message.type === "release") socket.close();
    onMessage(message);
  });
  return originMs;
}
