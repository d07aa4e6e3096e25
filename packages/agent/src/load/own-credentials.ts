import { fromNodeProviderChain } from "@aws-sdk/credential-providers";
import { messageOf, WeftError } from "@weft/shared/base/errors";
import type { AccessKeys } from "@weft/shared/plan/target";

/** The chain answers from its cache until five minutes before expiry, so asking often costs nothing. */
const ASK_EVERY_MS = 1000;

/** Calls `use` with the machine's own keys now, and whenever the SDK renews them. Returns a function to stop. */
export async function followOwnCredentials(use: (keys: AccessKeys) => void): Promise<() => void> {
  const chain = fromNodeProviderChain();
  let last = "";
  const ask = async (): Promise<void> => {
    const { accessKeyId: accessKey, secretAccessKey: secretKey, sessionToken } = await chain();
    const identity = JSON.stringify([accessKey, secretKey, sessionToken]);
    if (identity !== last) use({ accessKey, secretKey, sessionToken });
    last = identity;
  };
  await ask().catch((error) => {
    throw new WeftError(
      "no-credentials",
      `The agent found no credentials of its own (${messageOf(error)}). Give it a role or AWS_* variables.`,
    );
  });
  // If a renewal keeps failing the old keys expire, and the records show the server's refusals.
  const timer = setInterval(() => ask().catch(() => {}), ASK_EVERY_MS);
  return () => clearInterval(timer);
}
