import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { loadZstd } from "./zstd";

const BLOCK = 128 * 1024;

test.each([0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK - 1, 5 * BLOCK, 9 * BLOCK - 7, 20e6])(
  "zstd itself reads a frame of %i incompressible bytes",
  async (size) => {
    const bytes = randomBytes(size);
    const input = (await loadZstd()).compressFrame(bytes, size > 1e7 ? 1 : 6);
    expect(execFileSync("zstd", ["-dc"], { input, maxBuffer: 1e8 }).equals(bytes)).toBe(true);
  },
);
