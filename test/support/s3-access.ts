import { randomBytes } from "node:crypto";
import * as s3 from "@aws-sdk/client-s3";

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** A name that no other test uses. */
export const freshBucket = () => `test-${randomBytes(6).toString("hex")}`;

/** The ways to reach a test server: weft's `flags`, a Plan's `target` and an SDK `client`. */
export function accessTo({ ports, accessKey, secretKey, region = "us-east-1", ca = undefined }) {
  const hosts = ports.map((port) => `127.0.0.1:${port}`);
  const url = `${ca ? "https" : "http"}://${hosts[0]}`;
  const client = new s3.S3Client({
    endpoint: url,
    region,
    forcePathStyle: true,
    credentials: { accessKeyId: accessKey, secretAccessKey: secretKey },
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { httpsAgent: { ca } },
  });
  const flags = ["--host", hosts.join(","), "--access-key", accessKey, "--secret-key", secretKey];
  return {
    port: ports[0],
    ports,
    host: hosts[0],
    hosts,
    url,
    accessKey,
    secretKey,
    region,
    client,
    /** With no `--region`, which weft finds. Over TLS they skip the certificate check. */
    flags: ca ? [...flags, "--tls", "--insecure"] : flags,
    target: {
      endpoints: ports.map((port) => ({ host: "127.0.0.1", port })),
      credentials: { kind: "keys", accessKey, secretKey },
      region,
      ...(ca && { tls: { ca } }),
    },
    /** One call of the SDK, such as `send("HeadObject", { Bucket, Key })`. */
    send: (operation, input) => client.send(new (Reflect.get(s3, `${operation}Command`))(input)),
    /** Every key in a bucket, in order. */
    async keysIn(Bucket) {
      const keys = [];
      for await (const page of s3.paginateListObjectsV2({ client }, { Bucket })) {
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key));
      }
      return keys;
    },
  };
}
