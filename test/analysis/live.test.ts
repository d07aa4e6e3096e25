import { describe, expect, test } from "vitest";
import { startScriptedS3 } from "../support/scripted-s3";
import { reportOf, scratchDirectory } from "../support/weft";
import { codesOf } from "./runs";

const SMALL = ["--objects", 20, "--obj.size", "1KiB", "--concurrent", 4, "--benchdata", "run"];

describe.concurrent("a live run", () => {
  test("reports what analyze finds in its file, with the same --analyze flags", async ({ onTestFinished }) => {
    const server = await startScriptedS3({ ports: 2, hook: () => ({ delayMs: 5 }) });
    onTestFinished(server.stop);
    const cwd = scratchDirectory();
    const analysis = ["--analyze.skip", "500ms", "--analyze.dur", "250ms", "--threshold", "GET.p50<1ms"];
    const live = await reportOf(["mixed", ...server.flags, ...SMALL, "--duration", "3s", ...analysis], {
      cwd,
      status: 4,
    });
    expect(live.total.measuredMs).toBeCloseTo(2500);
    expect(live.total.timeline.errors).toHaveLength(10);
    expect(live.thresholds[0].actual).toBeGreaterThan(4);
    const analysed = await reportOf(["analyze", "run.csv.zst", ...analysis], { cwd, status: 4 });
    expect(JSON.stringify(analysed, null, 1)).toBe(JSON.stringify(live, null, 1));
    const twins = await reportOf(["cmp", "run.csv.zst", "run.json.zst"], { cwd, status: 4 });
    expect([twins.settings, codesOf(twins).includes("different-tools")]).toEqual([[], false]);
  });

  test("is stopped by --abort-on, saved and cleaned up", async ({ onTestFinished }) => {
    const hook = ({ operation }) => (operation === "GetObject" ? { delayMs: 5, error: [503, "SlowDown"] } : undefined);
    const server = await startScriptedS3({ hook });
    onTestFinished(server.stop);
    const cwd = scratchDirectory();
    const args = ["get", ...server.flags, ...SMALL, "--duration", "90s", "--abort-on", "errors>50%"];
    const live = await reportOf(args, { cwd, status: 4 });
    expect(codesOf(live)).toContain("abort-on");
    expect(live.total.measuredMs).toBeLessThan(45_000);
    expect(live.total.errorsByClass).toEqual({ "503 SlowDown": server.tally().GetObject.errors });
    expect(server.tally().DeleteObjects.requests).toBeGreaterThan(0);
    expect((await reportOf(["analyze", "run.csv.zst"], { cwd, status: 4 })).total).toEqual(live.total);
    expect(codesOf(await reportOf(["analyze", "run.json.zst"], { cwd, status: 4 }))).toContain("abort-on");
  });
});
