// The last three steps of Signature Version 4, for four requests at once: a hash, and the two hashes of its HMAC.
import { FIRST_STATE_AT, LENGTHS_AT, SCRATCH_AT, SIGNATURES_AT, SLOT_BYTES, SLOTS_AT } from "../wasm-contract";
import { BLOCK_BYTES, compress, finish } from "./sha256-lanes";

const STATE_BYTES: i32 = 128;
const STATE: i32 = SCRATCH_AT;
/** The states after the inner and the outer hash's whole blocks of prefix, and what is left of the inner one's. */
const INNER_STATE: i32 = STATE + STATE_BYTES;
const OUTER_STATE: i32 = INNER_STATE + STATE_BYTES;
const INNER_REST: i32 = OUTER_STATE + STATE_BYTES;
let innerTakenBytes: i32 = 0;
let innerRestBytes: i32 = 0;

/** The first four slots each hold the inner hash's prefix, and then the outer one's block. */
export function setPrefixes(innerBytes: i32): void {
  innerRestBytes = innerBytes % BLOCK_BYTES;
  innerTakenBytes = innerBytes - innerRestBytes;
  copy(INNER_STATE, FIRST_STATE_AT, STATE_BYTES);
  for (let at: i32 = 0; at < innerTakenBytes; at += BLOCK_BYTES) compress(INNER_STATE, SLOTS_AT + at, i32x4.splat(-1));
  copy(INNER_REST, SLOTS_AT + innerTakenBytes, BLOCK_BYTES);
  copy(OUTER_STATE, FIRST_STATE_AT, STATE_BYTES);
  compress(OUTER_STATE, SLOTS_AT + innerBytes, i32x4.splat(-1));
}

/** Signs the canonical requests in the first slots, and writes the signatures end to end in hex. */
export function sign(count: i32): void {
  for (let first: i32 = 0; first < count; first += 4) {
    const slots = SLOTS_AT + first * SLOT_BYTES;
    copy(STATE, FIRST_STATE_AT, STATE_BYTES);
    finish(STATE, slots, v128.load(LENGTHS_AT + 4 * first), 0);

    for (let lane: i32 = 0; lane < 4; lane++) {
      copy(slots + lane * SLOT_BYTES, INNER_REST, BLOCK_BYTES);
      putHex(slots + lane * SLOT_BYTES + innerRestBytes, lane);
    }
    copy(STATE, INNER_STATE, STATE_BYTES);
    finish(STATE, slots, i32x4.splat(innerRestBytes + 64), innerTakenBytes);

    for (let lane: i32 = 0; lane < 4; lane++) putDigest(slots + lane * SLOT_BYTES, lane);
    copy(STATE, OUTER_STATE, STATE_BYTES);
    finish(STATE, slots, i32x4.splat(32), BLOCK_BYTES);
    for (let lane: i32 = 0; lane < 4; lane++) putHex(SIGNATURES_AT + 64 * (first + lane), lane);
  }
}

/** `memory.copy` calls out of WebAssembly, which costs more than so short a copy. */
function copy(to: i32, from: i32, bytes: i32): void {
  for (let done: i32 = 0; done < bytes; done += 16) v128.store(to + done, v128.load(from + done));
}

function putDigest(at: i32, lane: i32): void {
  for (let word: i32 = 0; word < 8; word++)
    store<u32>(at + 4 * word, bswap<u32>(load<u32>(STATE + 16 * word + 4 * lane)));
}

function putHex(at: i32, lane: i32): void {
  const digits = i8x16(48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 97, 98, 99, 100, 101, 102);
  for (let word: i32 = 0; word < 8; word++) {
    const low = v128.load32_zero(STATE + 16 * word + 4 * lane);
    const halves = i8x16.shuffle(i32x4.shr_u(low, 4), low, 3, 19, 2, 18, 1, 17, 0, 16, 0, 0, 0, 0, 0, 0, 0, 0);
    v128.store64_lane(at + 8 * word, i8x16.swizzle(digits, v128.and(halves, i8x16.splat(15))), 0);
  }
}
