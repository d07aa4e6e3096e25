import { lengthOf } from "@weft/shared/plan/share";
import type { StopRule } from "@weft/shared/plan/stage";
import type { Placement } from "../keys/placement";
import { partOf } from "../keys/placement";

/** One thread's share of a group's count and byte limits, so that threads need no common counter. */
export class Budget {
  hitWriteLimit = false;
  private operations: number;
  private bytes: number;
  private writtenBytes: number;

  /** `writeBytes` is the size of a large write. The limit is shared out in those, since part of one is of no use. */
  constructor(stop: StopRule, { seats }: Placement, writeBytes: number) {
    const own = (total: number | undefined): number =>
      total === undefined ? Number.POSITIVE_INFINITY : lengthOf(partOf(total, seats));
    this.operations = own(stop.count);
    this.bytes = own(stop.bytes);
    const { writtenBytes } = stop;
    const unit = Math.max(1, writeBytes);
    const remainder = seats.to === seats.all ? (writtenBytes ?? 0) % unit : 0;
    this.writtenBytes = own(writtenBytes && Math.floor(writtenBytes / unit)) * unit + remainder;
  }

  get isSpent(): boolean {
    return this.operations <= 0 || this.bytes <= 0 || this.hitWriteLimit;
  }

  /** Takes one operation that stores so many bytes. */
  admit(storedBytes: number): boolean {
    if (this.isSpent || !this.store(storedBytes)) return false;
    this.operations--;
    return true;
  }

  /** A failed write keeps its charge, since it may have left parts or a version. So its retry pays again. */
  store(bytes: number): boolean {
    if (bytes > this.writtenBytes) {
      this.hitWriteLimit = true;
      return false;
    }
    this.writtenBytes -= bytes;
    return true;
  }

  /** The count is of measured operations, or a warm-up could use it all up. */
  uncount(): void {
    this.operations++;
  }

  moved(bytes: number): void {
    this.bytes -= bytes;
  }
}
