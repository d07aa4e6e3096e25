// What weft 0.1.0 stored, in test/fixtures/0.1.0, with what it printed at the time.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "vitest";
import { PAGE, SUITE_RESULTS } from "../../packages/coordinator/src/output/kinds";
import { reportOf } from "../support/weft";
import { sceneFor } from "../verdicts/scene";

const FOLDER = resolve("test/fixtures/0.1.0");
const jsonIn = (name) => JSON.parse(readFileSync(join(FOLDER, name), "utf8"));
const countsOf = ({ operations }) =>
  Object.entries(operations).map(([op, { requests, errors, objects, bytes }]) => [
    op,
    requests,
    errors,
    objects,
    bytes,
  ]);

test.concurrent.for(["mixed.csv.zst", "mixed.json.zst"])("%s opens whole", async (name, { expect }) => {
  const report = await reportOf(["analyze", join(FOLDER, name)]);
  expect([report.complete, countsOf(report).sort()]).toEqual([true, countsOf(jsonIn("mixed.json")).sort()]);
});

test.concurrent("a suite's folder gives its results again", async ({ expect }) => {
  const figuresOf = ({ rows, complete }) => [
    complete,
    rows.map(({ operation, cells }) => [
      operation,
      cells.map(({ target, validRuns, latencyMs }) => [target, validRuns, latencyMs]),
    ]),
  ];
  expect(figuresOf(await reportOf(["suite", join(FOLDER, "suite")]))).toEqual(figuresOf(jsonIn("suite/results.json")));
});

test.concurrent("its pages and results are known as weft's own, and so may be replaced", async ({ expect }) => {
  for (const kind of Object.values(SUITE_RESULTS))
    expect(readFileSync(join(FOLDER, "suite", kind.file), "latin1")).toMatch(kind.start);
  expect(readFileSync(join(FOLDER, "page-start.txt"), "latin1")).toMatch(PAGE.start);
});

test.concurrent("a data set is read, verified and removed", async (context) => {
  const { server, json, text, bucket } = await sceneFor(context);
  for (const [Key, body] of Object.entries(jsonIn("dataset.json")))
    await server.send("PutObject", { Bucket: "bench", Key, Body: Buffer.from(body, "base64") });
  const { status, audit } = await json("get --dataset old --requests 20 --verify --audit --audit.wait 0");
  context.expect([status, audit.due]).toEqual([0, 6]);
  context.expect([(await text("cleanup --dataset old")).status, bucket.sortedKeys]).toEqual([0, []]);
});
