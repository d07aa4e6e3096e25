import { ErrorClass } from "@weft/shared/records/error-classes";
import * as z from "zod";
import { postObject } from "../../s3/calls/post-object";
import type { Attempt } from "../../s3/http1/attempt";
import { Failure } from "../../s3/http1/failure";
import { contentOf, type ObjectRef } from "../keys/source";
import { WriteJob } from "./jobs";
import { defineOperation, type OperationContext } from "./operation";
import { writeObject } from "./write-object";

/** How many parts of one object are sent at once. */
export const partLanes = z.int().min(1).max(1024).default(4);

/** Without its id a version cannot be read again: a read would get the newest version instead. */
function requireVersionId(versionId: string | undefined): string {
  if (versionId && versionId !== "null") return versionId;
  throw new Failure(ErrorClass.wrongVersion, "The reply has no version id, so the server does not keep versions here.");
}

export function putter(context: OperationContext, lanes: number) {
  const { set } = context;
  const isVersioned = set.keys.kind === "computed" && set.keys.versions > 0;
  return (attempt: Attempt, object: ObjectRef): Promise<string | undefined> => {
    const written = writeObject(context, attempt, object, contentOf(object, set.content), lanes);
    return isVersioned ? written.then(requireVersionId) : written;
  };
}

export default defineOperation({
  options: z.strictObject({ post: z.boolean().default(false), partLanes }),
  records: ({ post }) => ({ [post ? "POST" : "PUT"]: "bytes" }),
  effect: "writes",
  core: true,
  needsWire: ({ post }) => post,
  create(context, options) {
    const keys = context.keys();
    const post = async (attempt: Attempt, object: ObjectRef): Promise<string | undefined> => {
      const { reply } = await postObject(context.wire, attempt, object, contentOf(object, context.set.content));
      return reply!.versionId;
    };
    const [op, write] = options.post ? ["POST", post] : ["PUT", putter(context, options.partLanes)];
    return (worker) => {
      const object = keys.toWrite(worker);
      return object && new WriteJob(op, keys, object, write);
    };
  },
});
