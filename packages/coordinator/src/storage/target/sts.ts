import { AssumeRoleWithWebIdentityCommand, STSClient } from "@aws-sdk/client-sts";
import { createSdkClient } from "@weft/agent/s3";
import { messageOf, WeftError } from "@weft/shared/base/errors";
import { type ExpiringKeys, endpointLabel, keysSchema, type Target } from "@weft/shared/plan/target";
import { readTextFile } from "../../flags/text-file";
import { secrets } from "../../output/secrets";

const TIMEOUT_MS = 30_000;

/** Exchanges a web identity token, or the one in `file:PATH`, for temporary keys. The first S3 host is the STS server. */
export async function assumeRoleWithWebToken(target: Target, tokenOrFile: string): Promise<ExpiringKeys> {
  const token = (tokenOrFile.startsWith("file:") ? readTextFile(tokenOrFile.slice(5)) : tokenOrFile).trim();
  secrets.add(token);
  const [endpoint, tls] = [target.endpoints[0]!, Boolean(target.tls)];
  // The S3 client's transport uses the same proxy, address and certificates as S3 requests do.
  const { requestHandler, region } = createSdkClient(target, endpoint).config;
  const url = endpointLabel({ ...endpoint, address: undefined }, tls);
  const settings = {
    defaultsMode: "legacy",
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    maxAttempts: 1,
  } as const;
  const client = new STSClient({ endpoint: url, region, requestHandler, ...settings });
  const { AWS_ROLE_ARN: RoleArn, AWS_ROLE_SESSION_NAME = "weft" } = process.env;
  const role = { RoleArn: RoleArn || undefined, RoleSessionName: RoleArn ? AWS_ROLE_SESSION_NAME : undefined };
  try {
    const command = new AssumeRoleWithWebIdentityCommand({ WebIdentityToken: token, ...role });
    const { Credentials: found } = await client.send(command, { abortSignal: AbortSignal.timeout(TIMEOUT_MS) });
    const keys = keysSchema.safeParse({
      accessKey: found?.AccessKeyId,
      secretKey: found?.SecretAccessKey,
      sessionToken: found?.SessionToken,
    });
    if (!keys.success) throw new Error("its reply has none");
    return { ...keys.data, expiresAtMs: found?.Expiration?.getTime() };
  } catch (error) {
    const { $metadata, name } = error as Error & { $metadata?: { httpStatusCode?: number } };
    const status = $metadata?.httpStatusCode ? `HTTP ${$metadata.httpStatusCode} ${name} ` : "";
    const reason = secrets.quoted(status + messageOf(error)).slice(0, 300);
    throw new WeftError(
      "credentials",
      `${endpointLabel(endpoint, tls)} gave no keys for the web token (${reason}). Check --sts-web-token.`,
    );
  } finally {
    client.destroy();
  }
}
