import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadZstd, openDecompressor } from "./zstd";

const BLOCK = 128 * 1024;

test.each([0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK - 1, 5 * BLOCK, 9 * BLOCK - 7, 20e6])(
  "zstd itself reads a frame of %i incompressible bytes",
  async (size) => {
    const bytes = randomBytes(size);
    const input = (await loadZstd()).compressFrame(bytes, size > 1e7 ? 1 : 6);
    expect(execFileSync("zstd", ["-dc"], { input, maxBuffer: 1e8 }).equals(bytes)).toBe(true);
  },
);

const MiB = 2 ** 20;
/**
 * Mostly short of the 2 MiB that go in one call, and rising in small steps, which is the hardest on the heap.
 * A short one follows each, as notes follow rows.
 */
const sizes = fc
  .array(fc.integer({ min: 1, max: 22 }), { minLength: 12, maxLength: 12 })
  .map((tenths) =>
    [...tenths.toSorted((a, b) => a - b), ...tenths].flatMap((tenth) => [Math.floor((tenth * MiB) / 10), tenth * 3000]),
  );

test.each([
  [1, "text", Buffer.from(randomBytes(1.5 * MiB).toString("hex"))],
  [3, "noise", randomBytes(3 * MiB)],
])("frames of changing sizes never exhaust the heap at level %i, of %s", (level, _, source) =>
  fc.assert(
    fc.asyncProperty(sizes, async (sizes) => {
      const [zstd, decompressor] = [await loadZstd(), await openDecompressor()];
      for (const bytes of sizes.map((size) => source.subarray(0, size))) {
        const pieces = decompressor.push(zstd.compressFrame(bytes, level), true);
        expect(Buffer.concat(pieces).equals(bytes)).toBe(true);
      }
      decompressor.close();
    }),
    { numRuns: 5 },
  ),
);

test("short frames are read after one with an 8 MiB window", async () => {
  const text = Buffer.from(randomBytes(MiB).toString("hex"));
  const decompressor = await openDecompressor();
  const wide = execFileSync("zstd", ["--zstd=wlog=23"], { input: text.subarray(0, 1000) });
  expect(Buffer.concat(decompressor.push(wide, true))).toHaveLength(1000);
  for (const size of [1000, 400_000, 900_000, MiB, 1.5 * MiB, 2 * MiB]) {
    const frame = (await loadZstd()).compressFrame(text.subarray(0, size), 1);
    expect(Buffer.concat(decompressor.push(frame, true))).toHaveLength(size);
  }
  decompressor.close();
});
