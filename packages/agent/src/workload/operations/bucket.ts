import * as z from "zod";
import type { Attempt } from "../../s3/http1/attempt";
import { Failure } from "../../s3/http1/failure";
import type { S3Request } from "../../s3/http1/request";
import { element, xmlDocument } from "../../s3/http1/xml";
import { NO_HEADERS } from "../../s3/signing/sigv4";
import { defineOperation, type JobSource, type OperationContext } from "./operation";

const bucketRequest = (method: S3Request["method"], bucket: string): S3Request => ({
  method,
  bucket,
  key: "",
  headers: NO_HEADERS,
});

function eachBucket(
  op: string,
  { keys }: OperationContext,
  act: (attempt: Attempt, bucket: string) => Promise<unknown>,
): JobSource {
  return (worker) => {
    const bucket = keys().toDelete(worker)?.bucket;
    if (bucket === undefined) return undefined;
    return { op, bucket, key: "", bytes: 0, objects: 1, run: (attempt) => act(attempt, bucket), settle() {} };
  };
}

export const createBucket = defineOperation({
  options: z.strictObject({}),
  records: () => ({ CREATEBUCKET: "no bytes" }),
  effect: "fills",
  core: false,
  create(context) {
    const { wire } = context;
    const { region } = context.plan.target;
    const location = xmlDocument("CreateBucketConfiguration", element("LocationConstraint", region));
    return eachBucket("CREATEBUCKET", context, async (attempt, bucket) => {
      const request = bucketRequest("PUT", bucket);
      try {
        // S3 rejects a LocationConstraint that names its default region.
        await (region === "" || region === "us-east-1"
          ? wire.client.send(attempt, request)
          : wire.sendDocument(attempt, request, location));
      } catch (failure) {
        if (!(failure instanceof Failure) || failure.status !== 409) throw failure;
        // Servers use different error codes for a bucket that the caller already owns, so check access with HEAD.
        await wire.client.send(attempt, bucketRequest("HEAD", bucket));
      }
    });
  },
});

/** Checks first that the bucket is empty, because some servers delete a bucket together with its objects. */
export const deleteBucket = defineOperation({
  options: z.strictObject({}),
  records: () => ({ DELETEBUCKET: "no bytes" }),
  effect: "deletes",
  core: false,
  create: (context) =>
    eachBucket("DELETEBUCKET", context, async (attempt, bucket) => {
      const { wire, s3 } = context;
      try {
        const listing = { bucket, prefix: "", maxKeys: 1, metadata: false, versions: false };
        if ((await s3.list(attempt, listing, undefined)).entries > 0) {
          throw new Failure("bucket not empty", "The bucket holds objects, so it was kept.");
        }
        await wire.client.send(attempt, bucketRequest("DELETE", bucket));
      } catch (failure) {
        if (!(failure instanceof Failure) || failure.status !== 404) throw failure;
      }
    }),
});
