import { allocateSlab, type Slab } from "../../payload/slab";
import { type Body, FRAMING_ROOM_BYTES, HEAD_ROOM_BYTES } from "./body";

/** The most memory that all of an agent's uploads may hold. Each blocked upload holds one slab. */
const BUDGET_BYTES = 256 * 2 ** 20;
/** Larger slices spread the fixed cost of a write, but a reply that arrives during a write is timed only after it. */
const MAX_SLICE_BYTES = { uploadsOnly: 512 * 1024, plain: 256 * 1024, hashed: 128 * 1024 };
/** S3's smallest signed chunk is 8 KiB. */
const MIN_SLICE_BYTES = 8192;

/** A pool of buffers for a thread's uploads. */
export class Uplink {
  /** The most content that a slab holds. */
  readonly slabBytes: number;
  /** The stage makes only large uploads, whose times a long slice does not distort. */
  uploadsOnly = false;
  private readonly free: Slab[] = [];

  constructor(agentLanes: number) {
    const fairBytes = 2 ** Math.floor(Math.log2(BUDGET_BYTES / Math.max(1, agentLanes)));
    this.slabBytes = Math.min(MAX_SLICE_BYTES.uploadsOnly, Math.max(MIN_SLICE_BYTES, fairBytes));
  }

  sliceBytesOf(body: Body): number {
    if (this.uploadsOnly) return this.slabBytes;
    return Math.min(this.slabBytes, body.isHashed ? MAX_SLICE_BYTES.hashed : MAX_SLICE_BYTES.plain);
  }

  /** Reuses the most recently returned slab first, while it is still in the CPU cache. */
  borrow(): Slab {
    return this.free.pop() ?? allocateSlab(HEAD_ROOM_BYTES + this.slabBytes + FRAMING_ROOM_BYTES);
  }

  giveBack(slab: Slab): void {
    this.free.push(slab);
  }
}
