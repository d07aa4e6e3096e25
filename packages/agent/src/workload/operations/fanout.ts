// MinIO's extension that stores one upload under many keys.
import * as z from "zod";
import { postObject } from "../../s3/calls/post-object";
import { badReply, replyFailure } from "../../s3/http1/failure";
import { contentOf } from "../keys/source";
import { WriteJob } from "./jobs";
import { defineOperation } from "./operation";

/** The reply has a line of JSON for each copy. */
function checkResults(text: string, copies: number): void {
  let results: { error?: unknown }[];
  try {
    results = text
      .trim()
      .split("\n")
      .map((line) => ({ error: JSON.parse(line).error }));
  } catch {
    throw badReply("The reply is not a list of fan-out results.");
  }
  const failed = results.find(({ error }) => error);
  if (failed) throw replyFailure(200, "CopyFailed", JSON.stringify(failed.error));
  if (results.length !== copies) throw badReply(`Expected ${copies} fan-out results and got ${results.length}.`);
}

const copyKeys = (key: string, { copies }: { copies: number }): string[] =>
  Array.from({ length: copies }, (_, copy) => `${key}/copy-${copy}.ext`);

export default defineOperation({
  options: z.strictObject({ copies: z.int().min(1).max(100_000) }),
  records: () => ({ POST: "bytes" }),
  unverifiable: true,
  effect: "writes",
  objectsPerWrite: ({ copies }) => copies,
  storedKeys: copyKeys,
  core: false,
  create({ wire, set, plan, keys }, { copies }) {
    const entry = {
      contentType: wire.writeHeaders["content-type"],
      metadata: plan.upload.metadata,
      tags: plan.upload.tags,
    };
    return (worker) => {
      const object = keys().toWrite(worker);
      if (!object) return undefined;
      const lines = copyKeys(object.key, { copies }).map((key) => JSON.stringify({ key, ...entry }));
      const job = new WriteJob("POST", keys(), object, async (attempt) => {
        const list = { "x-minio-fanout-list": `${lines.join("\n")}\n` };
        checkResults((await postObject(wire, attempt, object, contentOf(object, set.content), list)).text(), copies);
        return undefined;
      });
      job.bytes *= copies;
      job.objects = copies;
      return job;
    };
  },
});
