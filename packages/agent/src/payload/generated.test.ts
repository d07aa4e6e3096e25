import { hash } from "node:crypto";
import { loadZstd } from "@weft/shared/zstd/zstd";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Verifier } from "../workload/operations/download";
import { loadChecksum } from "./checksums";
import { bufferContent, joined, pieceOf, piecesOf } from "./content";
import { GeneratedContent } from "./generated";

const MiB = 2 ** 20;
const make = (name, size, law = {}, generation = 0) =>
  new GeneratedContent(name, generation, size, { compressRatio: 1, dedupeRatio: 1, zeros: false, ...law });
const bytesOf = (content) => Buffer.concat([...piecesOf(content)]);
const objects = (count, size, law) =>
  Buffer.concat(Array.from({ length: count }, (_, index) => bytesOf(make(`key-${index}`, size, law))));
const compressionOf = async (bytes) => bytes.length / (await loadZstd()).compressFrame(bytes, 3).length;

function dedupeOf(bytes, blockBytes) {
  const blocks = new Set();
  for (let at = 0; at < bytes.length; at += blockBytes) blocks.add(hash("md5", bytes.subarray(at, at + blockBytes)));
  return bytes.length / blockBytes / blocks.size;
}

test("the bytes are those of generator version 1, which stored data sets hold", () => {
  const laws = [{}, { compressRatio: 3, dedupeRatio: 2 }];
  expect(
    laws.map((law) => hash("md5", bytesOf(make("9d-abcdefgh1234/17.rnd", 100_000, law, 2)))),
  ).toMatchInlineSnapshot(`
    [
      "ee2c85ac8aaa406911a0aeeab2578055",
      "0dd8f1dac0eb22091f3b95ed79310448",
    ]
  `);
});

test("any range equals that part of the whole", () => {
  const content = make("key", 150_000, { compressRatio: 2 });
  const whole = bytesOf(content);
  fc.assert(
    fc.property(fc.nat(80_000), fc.nat(65_536), (offset, length) =>
      pieceOf(content, offset, length).equals(whole.subarray(offset, offset + length)),
    ),
  );
});

test("by default nothing compresses and no block repeats, within or between objects", async () => {
  const bytes = objects(64, 256 * 1024);
  expect(await compressionOf(bytes)).toBeLessThanOrEqual(1);
  expect(dedupeOf(bytes, 64)).toBe(1);
});

test("generations and far offsets differ", () => {
  const samples = [make("key", 64), make("key", 64, {}, 1)].map((content) => bytesOf(content).toString("hex"));
  for (const offset of [2 ** 32, 2 ** 42]) samples.push(pieceOf(make("key", 2 ** 43), offset, 64).toString("hex"));
  expect(new Set(samples).size).toBe(4);
});

test.each([1.5, 2, 4, 10, 50])(
  "a compression ratio of %d is within a tenth as zstd measures it",
  async (compressRatio) => {
    expect(Math.abs((await compressionOf(objects(4, MiB, { compressRatio }))) / compressRatio - 1)).toBeLessThan(0.1);
  },
);

test.each([1.5, 2, 4, 10])(
  "a dedupe ratio of %d is within a tenth over 4 KiB blocks, of small objects too",
  (dedupeRatio) => {
    for (const bytes of [objects(32, MiB, { dedupeRatio }), objects(8192, 4096, { dedupeRatio })]) {
      expect(Math.abs(dedupeOf(bytes, 4096) / dedupeRatio - 1)).toBeLessThan(0.1);
    }
  },
);

test("the verifier finds the offset of any flipped bit, however the body arrives", () =>
  fc.assert(
    fc.property(fc.nat(5000), fc.nat(149_999), fc.integer({ min: 1, max: 150_000 }), (from, flipped, pieceBytes) => {
      const content = make("key", from + 150_000);
      const body = bytesOf(content).subarray(from);
      body[flipped] ^= 4;
      const verifier = new Verifier(content, from);
      for (let at = 0; at < body.length; at += pieceBytes + 100)
        verifier.take(body, at, Math.min(body.length, at + pieceBytes + 100));
      expect(verifier.wrongAt).toBe(from + flipped);
    }),
  ));

test("joined content reads like the concatenation", () =>
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), fc.array(fc.tuple(fc.nat(), fc.nat())), (parts, reads) => {
      const [content, whole] = [joined(parts.map(bufferContent)), Buffer.concat(parts)];
      for (const [a, b] of reads) {
        const [from, to] = [a % (whole.length + 1), b % (whole.length + 1)].sort((x, y) => x - y);
        expect(pieceOf(content, from, to - from).toString("hex")).toBe(whole.toString("hex", from, to));
      }
    }),
  ));

test.each([
  ["CRC32", "cbf43926"],
  ["CRC32C", "e3069283"],
  ["CRC64NVME", "ae8b14860a799888"],
])("%s gives its check value with another digest in progress", async (algorithm, expected) => {
  const { start } = await loadChecksum(algorithm);
  const [digest, other] = [start(), start()];
  digest.update(Buffer.from("1234"));
  other.update(Buffer.from("noise"));
  digest.update(Buffer.from("56789"));
  expect(Buffer.from(digest.digest("base64"), "base64").toString("hex")).toBe(expected);
});
