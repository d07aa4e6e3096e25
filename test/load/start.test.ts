import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedS3 } from "../support/scripted-s3";
import { computedSet, fill, measure, runStages, stage } from "./harness";

async function newServer() {
  const server = await startScriptedS3({ buckets: ["b"] });
  onTestFinished(() => server.stop());
  return server;
}

test.each([
  ["on open connections", measure(["put"], { count: 8 }), {}],
  ["on new connections", fill(), {}],
  ["through the SDK", measure(["put"], { count: 8 }), { engine: "sdk" }],
])("first requests %s wait for the start, and are timed from there", async (_, first, target) => {
  const server = await newServer();
  let readyAtMs = 0;
  const { rows, errors, startsNs } = await runStages(server, [computedSet("b", 8, 100)], [first], {
    target,
    leadMs: 1200,
    onStage: () => (readyAtMs = Date.now()),
  });
  expect([rows.length, errors]).toEqual([8, []]);
  expect(Math.min(...server.log.map(({ atMs }) => atMs))).toBeGreaterThan(readyAtMs + 1100);
  expect(Math.min(...rows.map(({ startNs }) => startNs))).toBeGreaterThanOrEqual(Math.floor(startsNs[0]));
});

test("a time-out shorter than the wait for the start fails no request", async () => {
  const options = { target: { timeoutMs: 800 }, leadMs: 1000 };
  const sets = [computedSet("b", 0, 100)];
  const { rows, errors } = await runStages(await newServer(), sets, [measure(["put"], { count: 4 })], options);
  expect([rows.length, errors]).toEqual([4, []]);
});

test("a stage that is stopped just before its start sends nothing, records nothing and loses no object", async () => {
  const server = await newServer();
  const stages = [fill(), measure(["delete", "put"], { durationMs: 5000 }), stage("audit", ["audit"])];
  const { rows, errors, outcomes, of } = await runStages(server, [computedSet("b", 20, 100)], stages, {
    leadMs: 1000,
    onStage: (index, [load]) => void (index === 1 && sleep(200).then(() => load.stop())),
  });
  expect([outcomes[1][0].endedBy, outcomes[2][0].audit.uncertain]).toEqual(["stop", 0]);
  expect([rows.filter((row) => row.stage === 1), errors, of("AUDIT").length]).toEqual([[], [], 20]);
  expect(Object.keys(server.tally())).toEqual(["PutObject", "GetObject"]);
  expect(server.tally().PutObject.requests).toBe(20);
});
