import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "@weft/shared/base/errors";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { closedLoop, feed, windowNote } from "../../../../../test/analysis/runs";
import { runNote } from "../../../../../test/runfile/records";
import { scratchDirectory } from "../../../../../test/support/weft";
import { RunFiles } from "../../output/run-files";
import { loadSummary } from "../load-summary";
import { FrameScanner } from "./frame-scanner";
import { RunFileWriter } from "./writer";

const ROWS_EACH = 50;
const FRAMES_OF_ROWS = 5;
const path = join(scratchDirectory(), "run.csv.zst");
let sound: Buffer;
/** Frame 0 has the header, the next ones rows, and the last the end. */
const frameEnds = [];

beforeAll(async () => {
  const writer = feed(await RunFileWriter.create(RunFiles.ofOwnName(path)), [runNote({ plan: {} })]);
  for (let frame = 0; frame < FRAMES_OF_ROWS; frame++) {
    const rows = closedLoop(1, 1000 * frame, 1000 * frame + 1000, (ms) => ({ ms: 1000 / ROWS_EACH, key: `key-${ms}` }));
    await feed(writer, [windowNote(0, 1000 * FRAMES_OF_ROWS), rows]).flush();
  }
  await feed(writer, [{ type: "end", atMs: 9000 }]).close();
  sound = readFileSync(path);
  let at = 0;
  for (const { bytes, endsFrame } of new FrameScanner().split(sound)) {
    at += bytes.length;
    if (endsFrame) frameEnds.push(at);
  }
});

function summaryWith(change) {
  const bytes = Buffer.from(sound);
  change(bytes);
  writeFileSync(path, bytes);
  return loadSummary(path);
}

test("every frame has a checksum that zstd checks", () => {
  const zstdTest = (input) => spawnSync("zstd", ["-t"], { input }).status;
  const withWrongSum = (end) => Buffer.from(sound.map((byte, at) => (at === end - 1 ? byte ^ 1 : byte)));
  expect([frameEnds.length, zstdTest(sound)]).toEqual([FRAMES_OF_ROWS + 2, 0]);
  expect(frameEnds.map((end) => zstdTest(withWrongSum(end)))).toEqual(frameEnds.map(() => 1));
});

test("a flipped bit changes nothing, or is located and costs one frame at most", async () => {
  const whole = JSON.stringify(await summaryWith(() => {}));
  // Headers and checksums are a small part of a file, and where the reading can go astray.
  const nearEdge = fc
    .tuple(fc.constantFrom(0, ...frameEnds), fc.integer({ min: -4, max: 12 }))
    .map(([end, off]) => end + off);
  const place = fc.oneof(fc.nat(sound.length - 1), nearEdge).filter((at) => at >= 0 && at < sound.length);
  const property = fc.asyncProperty(place, fc.nat(7), async (at, bit) => {
    const summary = await summaryWith((bytes) => bytes.writeUInt8(bytes[at] ^ (1 << bit), at));
    if (summary.complete) return void expect(JSON.stringify(summary)).toBe(whole);
    const frame = frameEnds.findIndex((end) => at < end);
    const lostRows = frame >= 1 && frame <= FRAMES_OF_ROWS ? ROWS_EACH : 0;
    expect([FRAMES_OF_ROWS * ROWS_EACH, FRAMES_OF_ROWS * ROWS_EACH - lostRows]).toContain(summary.total.requests);
    const [, from, to] =
      summary.gaps
        .join()
        .replaceAll(",", "")
        .match(/damaged in bytes (\d+) to (\d+)/) ?? [];
    // In the last frame, a length that has grown cannot be told from a cut.
    if (from === undefined)
      return void expect([frame, summary.warnings[0].code]).toEqual([frameEnds.length - 1, "cut-file"]);
    expect([Number(from) >= (frameEnds[frame - 1] ?? 0), Number(to)]).toEqual([true, frameEnds[frame] - 1]);
  });
  await fc.assert(property, { numRuns: 2 * fc.readConfigureGlobal().numRuns });
});

test("two holes are both named, and the frames around them are read", async () => {
  const summary = await summaryWith((bytes) => {
    for (const frame of [1, 3]) bytes.fill(0, frameEnds[frame], frameEnds[frame] + 40);
  });
  expect([summary.total.requests, summary.gaps]).toEqual([
    3 * ROWS_EACH,
    [expect.stringMatching(/bytes .* to .* and .* to /)],
  ]);
});

test("a file with no sound frame is refused", () =>
  expect(summaryWith((bytes) => bytes.fill(0xff, 8))).rejects.toThrow(UsageError));
