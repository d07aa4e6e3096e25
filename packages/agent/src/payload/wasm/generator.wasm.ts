/** Makes one 4 KiB block from two windows of a random table and a 128-bit key. */
export function block(to: usize, first: usize, second: usize, k0: i32, k1: i32, k2: i32, k3: i32): void {
  const key = i32x4(k0, k1, k2, k3);
  for (const end = to + 4096; to < end; to += 64, first += 64, second += 64) {
    v128.store(to, i32x4.add(v128.xor(v128.load(first), key), v128.load(second)));
    v128.store(to, i32x4.add(v128.xor(v128.load(first, 16), key), v128.load(second, 16)), 16);
    v128.store(to, i32x4.add(v128.xor(v128.load(first, 32), key), v128.load(second, 32)), 32);
    v128.store(to, i32x4.add(v128.xor(v128.load(first, 48), key), v128.load(second, 48)), 48);
  }
}
