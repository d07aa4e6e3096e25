// MinIO's extension that reads a member of a zip archive as if it were an object.
import * as z from "zod";
import { discard } from "../../s3/http1/exchange";
import { memberContent } from "../keys/source";
import { filling } from "./fill";
import { checkSize, type Read, ReadJob } from "./jobs";
import { defineOperation } from "./operation";
import { writeObject } from "./write-object";

const options = z.strictObject({ files: z.int().min(1).max(1_000_000) });
/** MinIO looks inside an object only if its name ends in `.zip`. */
const archiveKey = (key: string): string => `${key}.zip`;
const memberName = (index: number): string => `${index}.rnd`;

export const zipFill = defineOperation({
  options,
  records: () => ({ PUT: "bytes" }),
  unverifiable: true,
  effect: "fills",
  storedKeys: (key) => [archiveKey(key)],
  core: false,
  async create(context, { files }) {
    const { zipOf } = await import("../../payload/archives");
    const { wire, set } = context;
    const nextObject = filling(context, async () => undefined);
    return async (worker) => {
      const job = await nextObject(worker);
      if (!job) return undefined;
      const archive = { bucket: job.bucket, key: archiveKey(job.key) };
      const names = Array.from({ length: files }, (_, index) => memberName(index));
      const zip = await zipOf(names.map((name) => ({ name, content: memberContent(set, `${archive.key}/${name}`) })));
      return {
        op: "PUT",
        ...archive,
        bytes: zip.size,
        objects: 1,
        run: (attempt) => writeObject({ ...context, s3: wire }, attempt, archive, zip, 4),
        settle: (outcome) => job.settle(outcome),
      };
    };
  },
});

export const zipGet = defineOperation({
  options,
  records: () => ({ GET: "bytes" }),
  effect: "reads",
  core: false,
  create(context, { files }) {
    const { wire, set, random } = context;
    const keys = context.keys();
    const headers = { ...wire.readHeaders, "x-minio-extract": "true" };
    const extract: Read = {
      async start(attempt, { bucket, key, size }) {
        const { bodyBytes } = await wire.client.send(attempt, { method: "GET", bucket, key, headers, sink: discard });
        checkSize(size, bodyBytes, false);
        return bodyBytes;
      },
    };
    return (worker) => {
      const archive = keys.toRead(worker);
      if (!archive) return undefined;
      const key = `${archiveKey(archive.key)}/${memberName(Math.floor(random() * files))}`;
      const member = { ...archive, key, size: memberContent(set, key).size };
      return new ReadJob("GET", context, keys, member, extract);
    };
  },
});
