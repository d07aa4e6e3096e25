import { lengthOf } from "@weft/shared/plan/share";
import type { StopRule } from "@weft/shared/plan/stage";
import { type Placement, partOf } from "../keys/placement";

/** One thread's share of a group's count and byte limits, so that threads need no common counter. */
export class Budget {
  hitWriteLimit = false;
  private operations: number;
  private bytes: number;
  private writtenBytes: number;

  /**
   * `writeBytes` is the size of a large write. The write limit is split in multiples of it, since a thread cannot use a
   * fraction of a write.
   */
  constructor(stop: StopRule, { positions }: Placement, writeBytes: number) {
    const own = (total: number | undefined): number =>
      total === undefined ? Number.POSITIVE_INFINITY : lengthOf(partOf(total, positions));
    this.operations = own(stop.count);
    this.bytes = own(stop.bytes);
    const { writtenBytes } = stop;
    const unit = Math.max(1, writeBytes);
    const remainder = positions.to === positions.all ? (writtenBytes ?? 0) % unit : 0;
    this.writtenBytes = own(writtenBytes && Math.floor(writtenBytes / unit)) * unit + remainder;
  }

  get isSpent(): boolean {
    return this.operations <= 0 || this.bytes <= 0 || this.hitWriteLimit;
  }

  /** Charges one operation that stores `storedBytes`. Returns false if the budget does not allow it. */
  admit(storedBytes: number): boolean {
    if (this.isSpent || !this.store(storedBytes)) return false;
    this.operations--;
    return true;
  }

  /** A failed write is not refunded, since it may have left parts or a version. Its retry is charged again. */
  store(bytes: number): boolean {
    if (bytes > this.writtenBytes) {
      this.hitWriteLimit = true;
      return false;
    }
    this.writtenBytes -= bytes;
    return true;
  }

  /** Refunds a warm-up operation. Only measured operations count, or the warm-up could use up the limit. */
  uncount(): void {
    this.operations++;
  }

  moved(bytes: number): void {
    this.bytes -= bytes;
  }
}
