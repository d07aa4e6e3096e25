import { indexOfKey } from "@weft/shared/objects/keys";
import { keyAt, type RecordBatch } from "@weft/shared/records/batch";
import type { RunObserver } from "../run/observer";
import { MAX_MANIFEST_RANGES, type Manifest } from "./manifest";
import type { ManifestStore } from "./manifest-store";
import { coarsened, sizeOf, Unwritten } from "./unwritten";

const CHECKPOINT_MS = 5000;

/** Follows a fill's acknowledged writes, and keeps the manifest close behind them. */
export class FillTracker implements RunObserver {
  private readonly unwritten: Unwritten;
  private left: number;
  private timer: NodeJS.Timeout | undefined;
  private checkpoint: Promise<void> | undefined;

  constructor(
    private readonly store: ManifestStore,
    private readonly manifest: Manifest,
    private readonly isNew: boolean,
  ) {
    this.unwritten = new Unwritten(manifest.unwritten);
    this.left = sizeOf(manifest.unwritten);
  }

  get hasStarted(): boolean {
    return this.timer !== undefined;
  }

  /** Each index is acknowledged once, so this count is exact even when the ranges are not. */
  get objectsLeft(): number {
    return this.left;
  }

  /** The manifest comes before any object, so that cleanup can always find them. */
  async start(): Promise<void> {
    if (this.isNew) await this.store.create(this.manifest);
    this.timer = setInterval(() => {
      // A checkpoint that fails only means that a resumed fill writes more again.
      this.checkpoint ??= this.write()
        .catch(() => {})
        .finally(() => {
          this.checkpoint = undefined;
        });
    }, CHECKPOINT_MS).unref();
  }

  batch(batch: RecordBatch): void {
    for (let row = 0; row < batch.count; row++) {
      if (batch.errorClass[row] !== 0) continue;
      this.unwritten.remove(indexOfKey(keyAt(batch, row)));
      this.left--;
    }
  }

  /** Writes the last manifest of this fill. */
  async save(): Promise<void> {
    clearInterval(this.timer);
    await this.checkpoint;
    await this.write();
  }

  private write(): Promise<void> {
    const unwritten = this.left === 0 ? [] : coarsened(this.unwritten.ranges, MAX_MANIFEST_RANGES);
    return this.store.write({ ...this.manifest, state: unwritten.length > 0 ? "filling" : "complete", unwritten });
  }
}
