import { loadZstd } from "@weft/agent/payload/zstd";
import { WeftError } from "@weft/shared/errors";
import { Destination } from "./destination";
import { reasonOf } from "./file-error";

/** Saves a document compressed. An older file at the path stays unless the new one is written whole. */
export async function writeZstdFile(path: string, text: string): Promise<void> {
  const frame = (await loadZstd()).compressFrame(Buffer.from(text), 3);
  const destination = await Destination.create(path);
  try {
    await destination.write(frame, true);
  } catch (error) {
    throw new WeftError("write-failed", `Cannot write ${path}: ${reasonOf(error)}.`);
  } finally {
    await destination.close();
  }
}
