import { randomUUID } from "node:crypto";
import { access, constants, type FileHandle, open, realpath, rename, rm, stat } from "node:fs/promises";
import { UsageError } from "@weft/shared/errors";
import { reasonOf } from "./file-error";

/** The file on disk. It holds whole frames only, and displaces an older file only once it has records. */
export class Destination {
  private constructor(
    private readonly handle: FileHandle,
    private sizeBytes: number,
    /** Until there is a record: the file that we made, and the path that it is meant for. */
    private draft?: { path: string; finalPath: string },
  ) {}

  static create(path: string): Promise<Destination> {
    return refusingUnwritable(path, async () => {
      const existing = await stat(path).catch(() => undefined);
      if (!existing) return new Destination(await open(path, "ax"), 0, { path, finalPath: path });
      // A device or pipe must not be renamed over.
      if (!existing.isFile()) return new Destination(await open(path, "a"), 0);
      await access(path, constants.W_OK);
      const finalPath = await realpath(path);
      const draftPath = `${finalPath}.${randomUUID().slice(0, 8)}.new`;
      return new Destination(await open(draftPath, "ax"), 0, { path: draftPath, finalPath });
    });
  }

  /** Drops whatever follows the first `keptBytes`. */
  static resume(path: string, keptBytes: number): Promise<Destination> {
    return refusingUnwritable(path, async () => {
      const handle = await open(path, "a");
      await handle.truncate(keptBytes);
      return new Destination(handle, keptBytes);
    });
  }

  async write(frame: Uint8Array, hasRecords: boolean): Promise<void> {
    try {
      await this.handle.appendFile(frame);
    } catch (error) {
      // Other readers refuse a file that ends in half a frame.
      await this.handle.truncate(this.sizeBytes).catch(() => {});
      throw error;
    }
    this.sizeBytes += frame.length;
    if (!hasRecords || !this.draft) return;
    if (this.draft.path !== this.draft.finalPath) await rename(this.draft.path, this.draft.finalPath);
    this.draft = undefined;
  }

  get saved(): boolean {
    return !this.draft && this.sizeBytes > 0;
  }

  async close(): Promise<void> {
    if (this.draft) await rm(this.draft.path, { force: true });
    await this.handle.close();
  }
}

async function refusingUnwritable(path: string, opening: () => Promise<Destination>): Promise<Destination> {
  try {
    return await opening();
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${reasonOf(error)}. Choose a path in a folder that you can write to.`);
  }
}
