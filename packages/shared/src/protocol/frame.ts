import type * as z from "zod";
import { WeftError } from "../base/errors";
import { pack, unpack } from "../base/message-pack";
import { type ToAgent, type ToCoordinator, toAgentSchema, toCoordinatorSchema } from "./messages";

/** Large enough for a full batch of the longest keys and error texts, or a plan at its limits. */
export const MAX_FRAME_BYTES = 32 * 2 ** 20;

export const encodeFrame = (message: ToAgent | ToCoordinator): Uint8Array => pack(message);

function unpackFrame(frame: Uint8Array): unknown {
  try {
    return unpack(frame);
  } catch {
    throw new WeftError("bad-message", "a message is not MessagePack");
  }
}

function decodeWith<Message>(schema: z.ZodType<Message>, frame: Uint8Array): Message {
  const result = schema.safeParse(unpackFrame(frame));
  if (result.success) return result.data;
  // Report only the field's path, since the value may be a secret.
  const place = result.error.issues[0]!.path.join(".").slice(0, 200);
  throw new WeftError("bad-message", `a message is malformed${place && ` at ${place}`}`);
}

export const decodeToAgent = (frame: Uint8Array): ToAgent => decodeWith(toAgentSchema, frame);
export const decodeToCoordinator = (frame: Uint8Array): ToCoordinator => decodeWith(toCoordinatorSchema, frame);
