import { BatchDecoder } from "@weft/shared/records/codec";
import { loadZstd } from "@weft/shared/zstd/zstd";
import { RowFormatter } from "./row-formatter";

/** What goes into one zstd frame of a run file. */
export interface FrameContent {
  originMs: number;
  /** The `idx` of its first row. */
  firstIndex: number;
  rows: number;
  /** Lines of text and encoded batches, in order. */
  parts: (string | Uint8Array<ArrayBuffer>)[];
}

/** Higher levels gain little on rows that are mostly digits and random keys. */
const LEVEL = 1;

const decoder = new BatchDecoder();
let formatter: RowFormatter | undefined;

/** Formats and compresses a frame, on whichever thread calls it. */
export async function packFrame({ originMs, firstIndex, parts }: FrameContent): Promise<Uint8Array> {
  const zstd = await loadZstd();
  if (formatter?.originMs !== originMs) formatter = new RowFormatter(originMs);
  let index = firstIndex;
  for (const part of parts) {
    if (typeof part === "string") {
      formatter.addText(part);
    } else {
      const batch = decoder.decodeOwn(part);
      formatter.addRows(batch, index);
      index += batch.count;
    }
  }
  return zstd.compressFrame(formatter.take(), LEVEL);
}
