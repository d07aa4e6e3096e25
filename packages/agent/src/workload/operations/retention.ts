import * as z from "zod";
import type { Attempt } from "../../s3/http1/attempt";
import { xmlDocument } from "../../s3/http1/xml";
import type { ObjectRef } from "../keys/source";
import { ReadJob } from "./jobs";
import { defineOperation } from "./operation";

const RETAIN_MS = 86_400_000;
const headers = { "x-amz-bypass-governance-retention": "true" };

export default defineOperation({
  options: z.strictObject({}),
  records: () => ({ RETENTION: "no bytes" }),
  effect: "reads",
  core: false,
  create(context) {
    const { wire } = context;
    const keys = context.keys();
    const retain = async (attempt: Attempt, { bucket, key, versionId }: ObjectRef): Promise<number> => {
      const until = new Date(wire.client.epochMs() + RETAIN_MS).toISOString();
      const document = xmlDocument("Retention", `<Mode>GOVERNANCE</Mode><RetainUntilDate>${until}</RetainUntilDate>`);
      await wire.sendDocument(
        attempt,
        { method: "PUT", bucket, key, headers, query: { retention: "", versionId } },
        document,
      );
      return 0;
    };
    return (worker) => {
      const object = keys.toRead(worker);
      return object && new ReadJob("RETENTION", context, keys, object, { start: retain });
    };
  },
});
