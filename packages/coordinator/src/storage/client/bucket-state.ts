import { GetBucketVersioningCommand, GetObjectLockConfigurationCommand } from "@aws-sdk/client-s3";
import type { Storage } from "./storage";
import { UNAVAILABLE, unless } from "./storage-error";

/** `unknown` if the server does not support the request or the credentials do not allow it. */
export async function versioningOf(
  storage: Storage,
  Bucket: string,
): Promise<"Enabled" | "Suspended" | "off" | "unknown"> {
  const reply = await storage.send(new GetBucketVersioningCommand({ Bucket })).catch(unless(...UNAVAILABLE));
  if (!reply) return "unknown";
  return reply.Status === "Enabled" || reply.Status === "Suspended" ? reply.Status : "off";
}

export async function hasObjectLock(storage: Storage, Bucket: string): Promise<boolean> {
  const reply = await storage.send(new GetObjectLockConfigurationCommand({ Bucket })).catch(unless(...UNAVAILABLE));
  return reply?.ObjectLockConfiguration?.ObjectLockEnabled === "Enabled";
}
