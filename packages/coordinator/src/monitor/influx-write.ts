import { messageOf } from "@weft/shared/errors";
import { secrets } from "../output/secrets";
import type { InfluxTarget } from "./influx-url";

/** The batch size that InfluxDB recommends. */
export const MAX_LINES = 5000;

/** Sends one batch, and resolves with the reason if it was not stored. Only the reply's status is read. */
export async function writeLines(
  { writeUrl, token }: InfluxTarget,
  lines: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const headers = { "content-type": "text/plain; charset=utf-8", ...(token && { authorization: `Token ${token}` }) };
  try {
    const reply = await fetch(writeUrl, {
      method: "POST",
      headers,
      body: `${lines.join("\n")}\n`,
      redirect: "manual",
      signal,
    });
    await reply.body?.cancel();
    if (reply.ok) return undefined;
    const hint = { 401: "; check the token", 403: "; check the token", 404: "; check the bucket and organisation" }[
      reply.status
    ];
    return `it answered ${reply.status}${hint ?? ""}`;
  } catch (error) {
    return signal.aborted ? "it did not answer in time" : secrets.quoted(messageOf((error as Error).cause ?? error));
  }
}
