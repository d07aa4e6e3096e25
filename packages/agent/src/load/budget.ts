import { lengthOf, portion } from "@weft/shared/plan/share";
import type { StopRule } from "@weft/shared/plan/stage";
import type { Placement } from "./placement";

/** One thread's share of a group's count and byte limits, so that threads need no common counter. */
export class Budget {
  hitWriteLimit = false;
  private operations: number;
  private bytes: number;
  private writtenBytes: number;

  constructor(stop: StopRule, { workers, allWorkers }: Placement) {
    const own = (total: number | undefined): number =>
      total === undefined ? Number.POSITIVE_INFINITY : lengthOf(portion(total, workers, allWorkers));
    this.operations = own(stop.count);
    this.bytes = own(stop.bytes);
    this.writtenBytes = own(stop.writtenBytes);
  }

  get isSpent(): boolean {
    return this.operations <= 0 || this.bytes <= 0 || this.hitWriteLimit;
  }

  /** Takes one operation that stores so many bytes. A failed write keeps its charge, since it may have landed. */
  admit(storedBytes: number): boolean {
    if (this.isSpent) return false;
    this.hitWriteLimit = storedBytes > this.writtenBytes;
    if (this.hitWriteLimit) return false;
    this.operations--;
    this.writtenBytes -= storedBytes;
    return true;
  }

  moved(bytes: number): void {
    this.bytes -= bytes;
  }
}
