import * as z from "zod";
import { contentOf, type ObjectRef } from "../keys/source";
import { writeObject } from "../s3/multipart";
import { postObject } from "../s3/post-object";
import type { Attempt } from "../wire/attempt";
import { WriteJob } from "./jobs";
import { defineOperation, type OperationContext } from "./operation";

/** How many parts of one object are sent at once. */
export const partLanes = z.int().min(1).max(1024).default(4);

export const putter =
  ({ s3, set, plan }: OperationContext, lanes: number) =>
  (attempt: Attempt, object: ObjectRef): Promise<string | undefined> =>
    writeObject(s3, attempt, object, contentOf(object, set.content), plan.upload, lanes);

export default defineOperation({
  options: z.strictObject({ post: z.boolean().default(false), partLanes }),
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
