import { allocateSlab, type Slab } from "../payload/slab";
import { FRAMING_ROOM_BYTES, HEAD_ROOM_BYTES } from "./body";

/** Each blocked upload holds one slab. This is what an agent's uploads may hold together. */
const BUDGET_BYTES = 256 * 2 ** 20;
const MAX_SLICE_BYTES = 256 * 1024;
/** S3's smallest signed chunk is 8 KiB. */
const MIN_SLICE_BYTES = 8192;

/** Lends a thread's uploads their buffers. */
export class Uplink {
  readonly sliceBytes: number;
  private readonly free: Slab[] = [];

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
}
