// MinIO's extension that unpacks an uploaded tar archive into objects.
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { bufferContent, type Content, piecesOf, sliceOf } from "../../payload/content";
import { memberContent } from "../keys/source";
import { WriteJob } from "./jobs";
import { defineOperation } from "./operation";

/** The codec's heap is small and fixed, so the archive is compressed in frames of this much. */
const FRAME_BYTES = 4 * 2 ** 20;

async function compressed(content: Content): Promise<Content> {
  const { loadZstd } = await import("@weft/shared/zstd/zstd");
  const zstd = await loadZstd();
  const frames: Uint8Array[] = [];
  for (let offset = 0; offset < content.size; offset += FRAME_BYTES) {
    const slice = sliceOf(content, offset, Math.min(FRAME_BYTES, content.size - offset));
    frames.push(zstd.compressFrame(Buffer.concat([...piecesOf(slice)]), 3));
    await setImmediate();
  }
  return bufferContent(Buffer.concat(frames));
}

const memberKeys = (key: string, { members }: { members: number }): string[] =>
  Array.from({ length: members }, (_, index) => `${key}/${index}.obj`);

export default defineOperation({
  options: z.strictObject({ members: z.int().min(1).max(100_000), compress: z.boolean().default(false) }),
  records: () => ({ PUT: "bytes" }),
  unverifiable: true,
  effect: "writes",
  objectsPerWrite: ({ members }) => members,
  storedKeys: memberKeys,
  core: false,
  async create({ wire, set, keys }, { members, compress }) {
    const { tarOf } = await import("../../payload/archives");
    const headers = { ...wire.writeHeaders, "x-amz-meta-snowball-auto-extract": "true" };
    return async (worker) => {
      const object = keys().toWrite(worker);
      if (!object) return undefined;
      // With compression all members have the same content, or there would be nothing to compress.
      const entries = memberKeys(object.key, { members }).map((name) => ({
        name,
        content: memberContent(set, compress ? object.key : name),
      }));
      const tar = compress ? await compressed(tarOf(entries)) : tarOf(entries);
      const size = entries.reduce((sum, { content }) => sum + content.size, 0);
      const job = new WriteJob(
        "PUT",
        keys(),
        { ...object, key: `${object.key}.tar`, size },
        async (attempt, archive) => {
          await wire.upload(attempt, archive, headers, tar);
          return undefined;
        },
      );
      job.objects = members;
      return job;
    };
  },
});
