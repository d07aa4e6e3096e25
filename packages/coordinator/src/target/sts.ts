import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { messageOf, WeftError } from "@weft/shared/errors";
import { authorityOf, endpointLabel, keysSchema, type Target } from "@weft/shared/plan/target";
import { scrub } from "@weft/shared/text";
import { XMLParser } from "fast-xml-parser";
import { readTextFile } from "../cli/text-file";
import type { ExpiringKeys } from "./credentials";

const TIMEOUT_MS = 30_000;
const MAX_REPLY_CHARS = 2 ** 20;

async function post({ endpoints, tls }: Target, form: URLSearchParams): Promise<{ status?: number; body: string }> {
  const { host, port, address } = endpoints[0]!;
  const request = (tls ? https : http).request({
    method: "POST",
    host: address ?? host,
    port,
    headers: { host: authorityOf(host, port, Boolean(tls)), "content-type": "application/x-www-form-urlencoded" },
    ca: tls?.ca,
    rejectUnauthorized: !tls?.insecure,
    agent: false,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const [reply] = (await once(request.end(form.toString()), "response")) as [IncomingMessage];
  let body = "";
  for await (const text of reply.setEncoding("utf8")) {
    body += text;
    if (body.length > MAX_REPLY_CHARS) throw new Error("the reply is too long");
  }
  return { status: reply.statusCode, body };
}

/** Trades a web identity token, or the one in `file:PATH`, for temporary keys. The first S3 host is the STS server. */
export async function assumeRoleWithWebToken(target: Target, tokenOrFile: string): Promise<ExpiringKeys> {
  const token = (tokenOrFile.startsWith("file:") ? readTextFile(tokenOrFile.slice(5)) : tokenOrFile).trim();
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
    const reason = scrub(messageOf(error), [token]).slice(0, 300);
    throw new WeftError("credentials", `${server} gave no keys for the web token (${reason}). Check --sts-web-token.`);
  }
}
