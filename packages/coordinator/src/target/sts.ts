import { createSdkClient } from "@weft/agent/s3/sdk-client";
import { messageOf, WeftError } from "@weft/shared/errors";
import { authorityOf, endpointLabel, keysSchema, type Target } from "@weft/shared/plan/target";
import { XMLParser } from "fast-xml-parser";
import { readTextFile } from "../cli/text-file";
import { secrets } from "../output/secrets";
import type { ExpiringKeys } from "./credentials";

const TIMEOUT_MS = 30_000;
const MAX_REPLY_CHARS = 2 ** 20;

/** The SDK's transport reaches the host as S3 requests do: by its proxy, its address and its certificates. */
async function post(target: Target, form: URLSearchParams): Promise<{ status: number; body: string }> {
  const endpoint = target.endpoints[0]!;
  const client = createSdkClient(target, endpoint);
  const sent = form.toString();
  const request = {
    method: "POST",
    protocol: target.tls ? "https:" : "http:",
    hostname: endpoint.host,
    port: endpoint.port,
    path: "/",
    headers: {
      host: authorityOf(endpoint.host, endpoint.port, Boolean(target.tls)),
      "content-type": "application/x-www-form-urlencoded",
      "content-length": String(sent.length),
    },
    body: sent,
  };
  try {
    const abortSignal = AbortSignal.timeout(TIMEOUT_MS);
    const { response } = await client.config.requestHandler.handle(request, { abortSignal });
    let body = "";
    for await (const text of response.body.setEncoding("utf8")) {
      body += text;
      if (body.length > MAX_REPLY_CHARS) throw new Error("the reply is too long");
    }
    return { status: response.statusCode, body };
  } finally {
    client.destroy();
  }
}

/** Trades a web identity token, or the one in `file:PATH`, for temporary keys. The first S3 host is the STS server. */
export async function assumeRoleWithWebToken(target: Target, tokenOrFile: string): Promise<ExpiringKeys> {
  const token = (tokenOrFile.startsWith("file:") ? readTextFile(tokenOrFile.slice(5)) : tokenOrFile).trim();
  secrets.add(token);
  const form = new URLSearchParams({
    Action: "AssumeRoleWithWebIdentity",
    Version: "2011-06-15",
    WebIdentityToken: token,
  });
  if (process.env.AWS_ROLE_ARN) {
    form.set("RoleArn", process.env.AWS_ROLE_ARN);
    form.set("RoleSessionName", process.env.AWS_ROLE_SESSION_NAME ?? "weft");
  }
  try {
    const { status, body } = await post(target, form);
    const document = new XMLParser({ parseTagValue: false }).parse(body);
    const found = document.AssumeRoleWithWebIdentityResponse?.AssumeRoleWithWebIdentityResult?.Credentials;
    const keys = keysSchema.safeParse({
      accessKey: found?.AccessKeyId,
      secretKey: found?.SecretAccessKey,
      sessionToken: found?.SessionToken,
    });
    if (keys.success) return { ...keys.data, expiresAtMs: Date.parse(found.Expiration) || undefined };
    const error = document.ErrorResponse?.Error ?? document.Error;
    throw new Error([`HTTP ${status}`, error?.Code, error?.Message].filter(Boolean).join(" "));
  } catch (error) {
    const server = endpointLabel(target.endpoints[0]!, Boolean(target.tls));
    const reason = secrets.quoted(messageOf(error)).slice(0, 300);
    throw new WeftError("credentials", `${server} gave no keys for the web token (${reason}). Check --sts-web-token.`);
  }
}
