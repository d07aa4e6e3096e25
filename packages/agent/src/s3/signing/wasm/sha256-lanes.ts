// SHA-256 (FIPS 180-4) of four messages at once, each in one lane of the vectors. A state is eight vectors.
import { ROUND_CONSTANTS_AT, SCHEDULE_AT, SLOT_BYTES } from "../wasm-contract";

export const BLOCK_BYTES: i32 = 64;

function rotate(words: v128, bits: i32): v128 {
  return v128.or(i32x4.shr_u(words, bits), i32x4.shl(words, 32 - bits));
}

function mixed(words: v128, first: i32, second: i32, third: v128): v128 {
  return v128.xor(v128.xor(inline.always(rotate(words, first)), inline.always(rotate(words, second))), third);
}

/** Takes the block at `at`, and those at the same place in the next three slots. Only lanes in `mask` change. */
export function compress(state: i32, at: i32, mask: v128): void {
  for (let word: i32 = 0; word < 16; word++, at += 4) {
    let lanes = v128.load32_zero(at);
    lanes = v128.load32_lane(at + SLOT_BYTES, lanes, 1);
    lanes = v128.load32_lane(at + 2 * SLOT_BYTES, lanes, 2);
    lanes = v128.load32_lane(at + 3 * SLOT_BYTES, lanes, 3);
    const bigEndian = i8x16.shuffle(lanes, lanes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    v128.store(16 * word, bigEndian, SCHEDULE_AT);
  }
  for (let word: i32 = SCHEDULE_AT; word < SCHEDULE_AT + 16 * 48; word += 16) {
    const early = v128.load(word, 16);
    const late = v128.load(word, 16 * 14);
    const spread = i32x4.add(
      inline.always(mixed(early, 7, 18, i32x4.shr_u(early, 3))),
      inline.always(mixed(late, 17, 19, i32x4.shr_u(late, 10))),
    );
    v128.store(word, i32x4.add(spread, i32x4.add(v128.load(word), v128.load(word, 16 * 9))), 16 * 16);
  }

  let a = v128.load(state);
  let b = v128.load(state, 16);
  let c = v128.load(state, 32);
  let d = v128.load(state, 48);
  let e = v128.load(state, 64);
  let f = v128.load(state, 80);
  let g = v128.load(state, 96);
  let h = v128.load(state, 112);
  for (let round: i32 = 0; round < 16 * 64; round += 16) {
    const input = i32x4.add(v128.load(round, SCHEDULE_AT), v128.load(round, ROUND_CONSTANTS_AT));
    const fromE = i32x4.add(inline.always(mixed(e, 6, 11, inline.always(rotate(e, 25)))), v128.bitselect(f, g, e));
    const majority = v128.bitselect(c, b, v128.xor(a, b));
    const fromA = i32x4.add(inline.always(mixed(a, 2, 13, inline.always(rotate(a, 22)))), majority);
    const carried = i32x4.add(i32x4.add(h, input), fromE);
    h = g;
    g = f;
    f = e;
    e = i32x4.add(d, carried);
    d = c;
    c = b;
    b = a;
    a = i32x4.add(carried, fromA);
  }
  addTo(state, a, mask);
  addTo(state + 16, b, mask);
  addTo(state + 32, c, mask);
  addTo(state + 48, d, mask);
  addTo(state + 64, e, mask);
  addTo(state + 80, f, mask);
  addTo(state + 96, g, mask);
  addTo(state + 112, h, mask);
}

function addTo(at: i32, words: v128, mask: v128): void {
  v128.store(at, i32x4.add(v128.load(at), v128.and(words, mask)));
}

/** Takes the rest of four messages from four slots, after the `takenBytes` that the state has had. */
export function finish(state: i32, slots: i32, lengths: v128, takenBytes: i32): void {
  const blocks = i32x4.shr_u(i32x4.add(lengths, i32x4.splat(BLOCK_BYTES + 8)), 6);
  pad(slots, i32x4.extract_lane(lengths, 0), takenBytes);
  pad(slots + SLOT_BYTES, i32x4.extract_lane(lengths, 1), takenBytes);
  pad(slots + 2 * SLOT_BYTES, i32x4.extract_lane(lengths, 2), takenBytes);
  pad(slots + 3 * SLOT_BYTES, i32x4.extract_lane(lengths, 3), takenBytes);
  for (let block = 0; v128.any_true(i32x4.gt_u(blocks, i32x4.splat(block))); block++) {
    compress(state, slots + block * BLOCK_BYTES, i32x4.gt_u(blocks, i32x4.splat(block)));
  }
}

/** It writes up to 80 bytes after the message. */
function pad(slot: i32, length: i32, takenBytes: i32): void {
  for (let done: i32 = 0; done < 80; done += 16) v128.store(slot + length + done, i32x4.splat(0));
  store<u8>(slot + length, 0x80);
  const end = (length + BLOCK_BYTES + 8) & ~(BLOCK_BYTES - 1);
  store<u64>(slot + end - 8, bswap<u64>(8 * u64(takenBytes + length)));
}
