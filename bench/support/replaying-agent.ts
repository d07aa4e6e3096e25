// An agent that makes no load. It sends a real run's batches again and again, as fast as they are acknowledged.
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { encodeFrame } from "../../packages/shared/src/protocol/frame";
import { PROTOCOL } from "../../packages/shared/src/protocol/messages";
import { decodeBatch, encodeBatch } from "../../packages/shared/src/records/codec";
import { actAsAgent } from "../../test/support/agent-handshake";

const MEASURED_STAGE = 1;
const OUTCOME = { endedBy: "time", hitWriteLimit: false, unmade: 0, uncertain: 0 };

/** `batches` cover `passMs`. Each pass over them lies that much later than the last, and the first at `startNs`. */
function* replayed({ batches, passMs, passes }, startNs) {
  const firstNs = Math.min(...decodeBatch(batches[0]).startNs);
  for (let pass = 0; pass < passes; pass++) {
    const shiftNs = Math.round(startNs - firstNs + pass * passMs * 1e6);
    for (const batch of batches.map(decodeBatch)) {
      batch.stage.fill(MEASURED_STAGE);
      for (let row = 0; row < batch.count; row++) batch.startNs[row] += shiftNs;
      yield { kind: "batch", encoded: encodeBatch(batch) };
    }
  }
}

function serve(socket, replay) {
  /** The bytes sent up to each entry. */
  const sentBytes = [0];
  let [acknowledged, windowBytes, entries] = [0, 0, [].values()];

  function* answer(id, { kind, startAtMs }, readyStage) {
    if (kind === "run" && readyStage === MEASURED_STAGE) yield* replayed(replay, (startAtMs - originMs) * 1e6);
    yield { kind: "reply", id, threads: 1, ...(kind === "run" && { ran: { stage: readyStage, outcomes: [OUTCOME] } }) };
  }

  let readyStage = 0;
  const originMs = actAsAgent(socket, "replay", ({ type, ...message }) => {
    if (type === "ack") acknowledged = message.sequence;
    if (type === "command") entries = answer(message.id, message.command, readyStage);
    windowBytes = message.windowBytes ?? windowBytes;
    readyStage = message.command?.stage ?? readyStage;
    while (sentBytes.at(-1) - sentBytes[acknowledged] < windowBytes) {
      const { done, value: entry } = entries.next();
      if (done) break;
      const encoded = encodeFrame({ type: "entry", sequence: sentBytes.length, entry });
      sentBytes.push(sentBytes.at(-1) + encoded.length);
      socket.send(encoded);
    }
  });
}

export async function startReplayingAgent(replay) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("headers", (lines) => lines.push(`weft-protocol: ${PROTOCOL}`));
  server.on("connection", (socket) => serve(socket, replay));
  await once(server, "listening");
  return { address: `127.0.0.1:${server.address().port}`, stop: () => server.close() };
}
