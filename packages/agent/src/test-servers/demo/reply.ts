import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { XMLBuilder } from "fast-xml-parser";

export interface Reply {
  status: number;
  headers?: OutgoingHttpHeaders;
  body?: Buffer[];
}

/** Thrown by an operation, and sent as S3's error document. */
export class S3Failure extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const builder = new XMLBuilder();

export const xmlReply = (root: string, content: unknown, status = 200): Reply => ({
  status,
  headers: { "content-type": "application/xml" },
  body: [Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ [root]: content })}`)],
});

export const errorReply = (status: number, code: string, message: string = code): Reply =>
  xmlReply("Error", { Code: code, Message: message }, status);

export const lengthOf = (chunks: Buffer[]): number => chunks.reduce((sum, chunk) => sum + chunk.length, 0);

let repliesSent = 0;

export function sendReply(response: ServerResponse, { status, headers, body = [] }: Reply): void {
  const length = status === 204 ? {} : { "content-length": lengthOf(body) };
  response.writeHead(status, { "x-amz-request-id": (++repliesSent).toString(16), ...length, ...headers });
  // The chunks are the stored ones, so queueing them all takes no memory.
  for (const chunk of body.slice(0, -1)) response.write(chunk);
  response.end(body.at(-1));
}
