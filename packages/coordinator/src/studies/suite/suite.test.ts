import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { estimateSuite } from "./estimate";
import { scheduleOf } from "./schedule";
import { labelsOf, slotOf } from "./slot";
import { parseSuite } from "./suite";
import { testbedOf } from "./targets";

const example = (name, adjustments) =>
  parseSuite(readFileSync(`examples/suites/${name}.yml`, "utf8"), name, adjustments);
const SUITE = `cycles: 3
spacing: 1h
targets:
  - { name: a, host: "127.0.0.1:1" }
  - { name: b, host: ["127.0.0.1:2", "127.0.0.1:3"], secret-key-env: OTHER }
  - { name: c, host: "127.0.0.1:4" }
cases:
  - operations: PUT
    sizes: 1MB
    concurrency: 10
    duration: 10s
`;

describe("the example suites", () => {
  test.each([
    ["providers", 27, 2 * (24 * 7 + 3)],
    ["garage-vs-minio", 8, 2 * 8 * 5],
    ["cluster-sweep", 84, 84],
  ])("%s has %i rows and %i runs", (name, rows, runs) => {
    const suite = example(name);
    expect(suite.rows).toHaveLength(rows);
    expect(scheduleOf(suite).flatMap(({ slots }) => slots)).toHaveLength(runs);
  });

  test("scale down under caps, which merge the rows that become equal", () => {
    const { rows } = example("cluster-sweep", {
      caps: { sizeBytes: 2 ** 20, concurrency: 128, durationMs: 500, objects: 4 },
    });
    expect(rows.map(({ row }) => [row.operation, row.sizeBytes, row.concurrency, row.durationMs, row.objects])).toEqual(
      [
        ["put", 262_144, 128, 500, undefined],
        ["get", 262_144, 128, 500, 4],
        ["put", 2 ** 20, 128, 500, undefined],
        ["get", 2 ** 20, 128, 500, 4],
      ],
    );
  });

  test("run the cases with cycles of their own last", () => {
    const rounds = scheduleOf(example("providers", { cycles: 2 }));
    expect(rounds.map(({ slots, previous }) => [slots.length, slots[0].cycle, Boolean(previous)])).toEqual([
      [48, 1, false],
      [48, 2, true],
      [6, 1, false],
    ]);
  });

  test("have slots that survive the trip through labels", () => {
    for (const slot of scheduleOf(example("garage-vs-minio"))[0].slots) expect(slotOf(labelsOf(slot))).toEqual(slot);
    expect(slotOf({ team: "storage" })).toBeUndefined();
  });
});

test("each cycle starts with the next target", () => {
  const orders = scheduleOf(parseSuite(SUITE, "s.yml")).map(({ slots }) => slots.map(({ target }) => target).join(""));
  expect(orders).toEqual(["abc", "bca", "cab"]);
});

test("the estimate follows its assumptions and the spacing", () => {
  const suite = parseSuite(SUITE, "s.yml");
  // Ten workers share 125 MB/s, so an upload takes 20 + 80 ms, and a run makes 1,000.
  const { targets, total } = estimateSuite(scheduleOf(suite), suite.spacingMs, { latencyMs: 20, bytesPerSec: 125e6 });
  expect(targets.get("a")).toEqual({ runs: 3, timeMs: 30_000, requests: 3000, writtenBytes: 3e9, readBytes: 0 });
  expect(total).toMatchObject({ runs: 9, timeMs: 2 * 3_600_000 + 30_000, requests: 9000 });
});

test("a target takes only its own keys", async () => {
  const variables = { B_ACCESS_KEY: "b-access", OTHER: "b-secret", AWS_ACCESS_KEY_ID: "x", AWS_SECRET_ACCESS_KEY: "y" };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const [a, b] = parseSuite(SUITE, "s.yml", { overrides: [["b.region", "west"]] }).targets;
  await expect(testbedOf(a, 1, false)).rejects.toThrow("from A_ACCESS_KEY, which is not set");
  expect((await testbedOf(b, 1, false)).target).toMatchObject({
    endpoints: [{ port: 2 }, { port: 3 }],
    region: "west",
    credentials: { accessKey: "b-access", secretKey: "b-secret" },
  });
  vi.unstubAllEnvs();
});

test.each([
  ["sizes", "size", 's.yml:9: "case" has no key "size". Did you mean sizes?'],
  ["1MB", "big", 's.yml:9: sizes: "big" is not a size'],
  ["duration: 10s", "duration: 10s\n    count: 5", 'either "duration" or "count"'],
  ["PUT", "get", 'A timed get needs "objects"'],
  ["PUT", "get\n    objects: 1\n    downloads: anonymous", 'need a "public-url"'],
  ["name: c", "name: a", 'Two targets are named "a"'],
  ["name: c", "name: ../c", "goes into file names"],
  ["secret-key-env", "secret-key", 'Remove "secret-key" and set B_SECRET_KEY'],
  ["cycles: 3", "cycles: 0", "s.yml:1: cycles"],
  ["concurrency: 10", "concurrency: []", 'needs "concurrency"'],
])("%s as %j is refused", (from, to, message) => {
  expect(() => parseSuite(SUITE.replace(from, to), "s.yml")).toThrow(message);
});
