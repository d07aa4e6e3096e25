import { hkdfSync, randomBytes } from "node:crypto";
import { UsageError } from "../base/errors";

/** A recorded handshake lets an eavesdropper guess tokens offline, so a token must be longer than a usual password. */
const MIN_TOKEN_LENGTH = 32;

export const newToken = (): string => randomBytes(32).toString("hex");

/** Takes a token as it comes from a file or a variable. */
export function parseToken(text: string): string {
  const token = text.trim();
  if (token.length >= MIN_TOKEN_LENGTH) return token;
  throw new UsageError(
    `The agent token is too short: it has ${token.length} characters and needs at least ${MIN_TOKEN_LENGTH}. "weft token" prints a good one.`,
  );
}

export const PSK_IDENTITY = "weft";

/** OpenSSL ties a key from the PSK callback to SHA-256, so the suite must use that hash. */
export const PSK_TLS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;

export const preSharedKey = (token: string): Buffer => Buffer.from(hkdfSync("sha256", token, "", "weft agent", 32));
