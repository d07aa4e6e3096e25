import { allocateSlab, type Slab } from "../payload/slab";
import { FRAMING_ROOM_BYTES, HEAD_ROOM_BYTES } from "./body";

/** Each blocked upload holds one slab. This is what an agent's uploads may hold together. */
const BUDGET_BYTES = 256 * 2 ** 20;
const MAX_SLICE_BYTES = 256 * 1024;
/** S3's smallest signed chunk is 8 KiB. */
const MIN_SLICE_BYTES = 8192;

/**
 * Lends a thread's uploads their buffers, and gives them turns. One slice is made per turn of the event loop, so
 * that replies to other requests are timed when they arrive, however many uploads are running.
 */
export class Uplink {
  readonly sliceBytes: number;
  private readonly free: Slab[] = [];
  private waiting: (() => void)[] = [];
  private next = 0;

  constructor(agentLanes: number) {
    const fairBytes = 2 ** Math.floor(Math.log2(BUDGET_BYTES / Math.max(1, agentLanes)));
    this.sliceBytes = Math.min(MAX_SLICE_BYTES, Math.max(MIN_SLICE_BYTES, fairBytes));
  }

  /** The slab returned last is lent first, while it is still in the cache. */
  borrow(): Slab {
    return this.free.pop() ?? allocateSlab(HEAD_ROOM_BYTES + this.sliceBytes + FRAMING_ROOM_BYTES);
  }

  giveBack(slab: Slab): void {
    this.free.push(slab);
  }

  queue(turn: () => void): void {
    if (this.waiting.push(turn) === this.next + 1) setImmediate(this.giveTurn);
  }

  private readonly giveTurn = (): void => {
    const turn = this.waiting[this.next++]!;
    if (this.next < this.waiting.length) setImmediate(this.giveTurn);
    if (this.next * 2 >= this.waiting.length) {
      this.waiting = this.waiting.slice(this.next);
      this.next = 0;
    }
    turn();
  };
}
