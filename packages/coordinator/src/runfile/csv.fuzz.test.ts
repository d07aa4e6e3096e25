import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "@weft/shared/errors";
import { decodeBatch, encodeBatch } from "@weft/shared/records/codec";
import fc from "fast-check";
import { expect, test } from "vitest";
import { batchOf, Collector, runNote } from "../../../../test/runfile/records";
import { scratchDirectory } from "../../../../test/support/weft";
import { CsvReader } from "./csv-reader";
import { HEADER_LINE, noteLine } from "./layout";
import { readRunFile } from "./reader";
import { RowFormatter } from "./row-formatter";
import { TimeParser } from "./time-parser";

const formatter = new RowFormatter(runNote().originMs);
formatter.addText(HEADER_LINE + noteLine(runNote()));
formatter.addRows(batchOf([{}, { key: 'a"\r\n\tb', errorClass: "timeout", error: '"x"' }, { delayNs: 5 }]), 0);
formatter.addText(noteLine({ type: "end", atMs: 1 }));
const TEXT = Buffer.from(formatter.take());

const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('\t\n\r"#{9-')));
const damaged = (original) =>
  fc
    .array(fc.tuple(fc.nat(original.length), fc.nat(3), fc.array(byte, { maxLength: 3 })), { maxLength: 3 })
    .map((edits) => {
      const bytes = [...original];
      for (const [at, removed, added] of edits) bytes.splice(at, removed, ...added);
      return Buffer.from(bytes);
    });

/** Passes on only batches that would pass a peer's checks. */
class StrictCollector extends Collector {
  batch(batch) {
    super.batch(decodeBatch(encodeBatch(batch)));
  }
}

function outcome(bytes, chunkBytes) {
  const collector = new StrictCollector();
  const reader = new CsvReader("file", collector);
  try {
    for (let at = 0; at < bytes.length; at += chunkBytes) reader.push(bytes.subarray(at, at + chunkBytes));
    reader.finish(false);
    return collector;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

test("damaged text gives sound batches or a usage error, the same in chunks of any size", () => {
  fc.assert(
    fc.property(fc.oneof(damaged(TEXT), fc.uint8Array()), fc.integer({ min: 1, max: 200 }), (bytes, chunkBytes) => {
      expect(outcome(bytes, chunkBytes)).toEqual(outcome(bytes, 1e6));
    }),
  );
});

test("text cut anywhere gives the first rows, and is never taken for whole", () => {
  const whole = outcome(TEXT, 1e6);
  for (let length = HEADER_LINE.length + 1; length < TEXT.length - 1; length++) {
    const { rows, notes } = outcome(TEXT.subarray(0, length), 1e6);
    expect(rows).toEqual(whole.rows.slice(0, rows.length));
    expect(notes.at(-1), `at ${length}`).toMatchObject({ partial: true });
  }
});

test("damaged zstd gives sound batches or a usage error", async () => {
  const frame = execFileSync("zstd", ["--no-check"], { input: TEXT });
  const path = join(scratchDirectory(), "run.csv.zst");
  await fc.assert(
    fc.asyncProperty(damaged(frame), async (bytes) => {
      writeFileSync(path, bytes);
      await readRunFile(path, new StrictCollector()).catch((error) => expect(error).toBeInstanceOf(UsageError));
    }),
  );
});

test("times agree with Date in every zone", () => {
  const parser = new TimeParser();
  const dates = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true });
  fc.assert(
    fc.property(dates, fc.constantFrom("Z", "+00:00", "+05:45", "-08:00"), (date, zone) => {
      const text = date.toISOString().replace(/\.?0*Z/, zone);
      fc.pre(text.length > 19 && /:\d\d:\d\d/.test(text));
      expect(parser.parse(new DataView(new TextEncoder().encode(text).buffer), 0, text.length)).toBe(true);
      expect(parser.second * 1000 + parser.ns / 1e6).toBe(Date.parse(text));
    }),
  );
});
