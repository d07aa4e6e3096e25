import fc from "fast-check";
import { expect, test } from "vitest";
import { WeftError } from "../base/errors";
import { keyAt } from "./batch";
import { BatchBuilder } from "./builder";
import { BatchDecoder, decodeBatch, encodeBatch } from "./codec";

const text = fc.string({ unit: "grapheme", maxLength: 80 });
const rows = fc.array(
  fc.record({ key: text, error: text, startNs: fc.maxSafeInteger(), bytes: fc.maxSafeNat(), thread: fc.nat() }),
  { maxLength: 20 },
);

function encoded(rows) {
  const builder = new BatchBuilder(20);
  for (const { key, error, ...numbers } of rows) {
    const row = builder.addRow(key);
    builder.batch.error[row] = builder.intern(error);
    for (const [name, value] of Object.entries(numbers)) builder.batch[name][row] = value;
  }
  return encodeBatch(builder.batch);
}

test("a batch survives the wire", () =>
  fc.assert(
    fc.property(rows, (rows) => {
      const batch = decodeBatch(encoded(rows));
      const { strings, error, startNs, bytes, thread } = batch;
      const back = Array.from({ length: batch.count }, (_, row) => ({
        key: keyAt(batch, row),
        error: strings[error[row]],
        startNs: startNs[row],
        bytes: bytes[row],
        thread: thread[row],
      }));
      expect(back).toEqual(rows);
    }),
  ));

test("a decoder's batch holds nothing of the one before", () => {
  const decoder = new BatchDecoder();
  fc.assert(
    fc.property(rows, (rows) => {
      expect(decoder.decode(encoded(rows))).toEqual(decodeBatch(encoded(rows)));
    }),
  );
});

test("a damaged batch is refused, or is sound in every row", () =>
  fc.assert(
    fc.property(rows, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }), (rows, damage) => {
      const bytes = encoded(rows);
      for (const [at, value] of damage) bytes[at % bytes.length] = value;
      let batch: unknown;
      try {
        batch = decodeBatch(bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(WeftError);
        return;
      }
      for (let row = 0; row < batch.count; row++) {
        expect(batch.strings[batch.op[row]]).toBeTypeOf("string");
        expect(batch.durationNs[row]).toBeGreaterThanOrEqual(0);
        expect(batch.keyEnd[row]).toBeLessThanOrEqual(batch.keys.length);
      }
    }),
  ));
