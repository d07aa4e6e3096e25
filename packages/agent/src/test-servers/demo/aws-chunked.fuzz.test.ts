import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeAwsChunked } from "./call";
import { S3Failure } from "./reply";

const chunksOf = fc.array(fc.uint8Array({ minLength: 1, maxLength: 300 }));

function encode(chunks, signed) {
  const head = (size) => Buffer.from(`${size.toString(16)}${signed ? `;chunk-signature=${"a".repeat(64)}` : ""}\r\n`);
  const framed = chunks.flatMap((chunk) => [head(chunk.length), chunk, Buffer.from("\r\n")]);
  return Buffer.concat([...framed, head(0), Buffer.from("x-amz-checksum-crc32:AAAAAA==\r\n\r\n")]);
}

test("gives back the payload and the trailer", () =>
  fc.assert(
    fc.property(chunksOf, fc.boolean(), (chunks, signed) => {
      const { payload, trailers } = decodeAwsChunked(encode(chunks, signed));
      expect(payload.equals(Buffer.concat(chunks))).toBe(true);
      expect(trailers).toEqual({ "x-amz-checksum-crc32": "AAAAAA==" });
    }),
  ));

test("refuses a body that is cut before its last chunk", () =>
  fc.assert(
    fc.property(chunksOf, fc.nat(), (chunks, cut) => {
      const body = encode(chunks, false);
      const lastChunkEnd = body.lastIndexOf("x-amz-checksum");
      expect(() => decodeAwsChunked(body.subarray(0, cut % lastChunkEnd))).toThrow(S3Failure);
    }),
  ));
