import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { S3Client } from "@aws-sdk/client-s3";
import { ErrorClass } from "@weft/shared/records/error-classes";
import { checkedDocument } from "../calls/documents";
import { failureIn } from "../http1/call";
import type { Reply } from "../http1/exchange";
import { Failure } from "../http1/failure";
import { isErrorDocument } from "../http1/xml";

interface SdkResponse {
  statusCode: number;
  headers: Record<string, string | undefined>;
  body: Readable;
}

const ROOTS: Record<string, string> = {
  CopyObjectCommand: "CopyObjectResult",
  DeleteObjectsCommand: "DeleteResult",
  ListObjectsV2Command: "ListBucketResult",
  ListObjectVersionsCommand: "ListVersionsResult",
  CreateMultipartUploadCommand: "InitiateMultipartUploadResult",
  CompleteMultipartUploadCommand: "CompleteMultipartUploadResult",
};

async function judgedBody({ statusCode, headers, body }: SdkResponse, root: string | undefined): Promise<Readable> {
  const bytes = await buffer(body).catch((error) => {
    throw bodyFailure(error, "before the end");
  });
  const reply: Reply = { status: statusCode, bodyBytes: bytes.length, header: (name) => headers[name] };
  const text = bytes.toString();
  if (isErrorDocument(text)) throw failureIn(reply, text);
  if (root) checkedDocument(reply, root, text);
  return Readable.from(bytes, { objectMode: false });
}

/** Checks each 2xx reply, except downloads, by the rules of weft's own client before the SDK parses it. */
export function judgeReplies(client: S3Client): void {
  client.middlewareStack.add(
    (next, { commandName = "" }) =>
      async (args) => {
        const result = await next(args);
        const response = result.response as SdkResponse;
        if (response.statusCode >= 300 || commandName === "GetObjectCommand") return result;
        // Wrap a Failure, since the SDK would replace anything that is not an Error.
        response.body = await judgedBody(response, ROOTS[commandName]).catch((cause) => {
          throw cause instanceof Failure ? new Error(cause.message, { cause }) : cause;
        });
        return result;
      },
    { step: "deserialize", priority: "low" },
  );
}

/** The failure for a body that ended early. `where` completes "The connection ended … of the body". */
export const bodyFailure = (error: unknown, where: string): unknown =>
  (error as Error).name === "TimeoutError"
    ? error
    : new Failure(ErrorClass.shortBody, `The connection ended ${where} of the body.`);
