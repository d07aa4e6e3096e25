// Comparisons and merges of runs whose figures are known.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { RunFiles } from "../../packages/coordinator/src/output/run-files";
import { RunFileWriter } from "../../packages/coordinator/src/results/run-file/writer";
import { Phase } from "../../packages/shared/src/records/batch";
import { closedLoop, failure, feed, windowNote } from "../analysis/runs";
import { runNote } from "../runfile/records";
import { startAgents } from "../support/agents";
import { runWeft, scratchDirectory } from "../support/weft";
import { sceneFor, words } from "./scene";

const WARP = fileURLToPath(new URL("../fixtures/warp/", import.meta.url));
let runs = 0;

function folder() {
  const cwd = scratchDirectory();
  const weft = (line) => runWeft(words(line), { cwd });
  /** A run of 5 s with one stage for each rate. */
  async function save(name, rates, { run = {}, fields = {}, extra = [] } = {}) {
    const path = join(cwd, `${name}.csv.zst`);
    mkdirSync(dirname(path), { recursive: true });
    const stages = [rates]
      .flat()
      .flatMap((rate, stage) => [
        windowNote(5000 * stage, 5000 * stage + 5000, { stage }),
        closedLoop(1, 5000 * stage, 5000 * stage + 5000, () => ({ ms: 1000 / rate, stage, ...fields })),
      ]);
    const plan = { stages: [rates].flat().map((_, at) => ({ name: `s${at}`, phase: "measured", groups: [{}] })) };
    const writer = await RunFileWriter.create(RunFiles.ofOwnName(path));
    const head = runNote({ originMs: 1.8e12 + 1e5 * runs++, plan, settings: { concurrent: "1" }, ...run });
    await feed(writer, [head, ...stages, ...extra, { type: "end", atMs: 20_000 }]).close();
  }
  return { cwd, weft, save, json: async (line) => JSON.parse((await weft(`${line} --format json`)).stdout) };
}

describe.concurrent("cmp", () => {
  test.for([
    [[274, 218], [121, 85], 3, /^Regression: NOT PROVEN.*throughput -58/],
    [[274, 273], [121, 120], 4, /^Regression: FAILED/],
    [[274, 273], [272, 274], 0, /Regression: passed. No regression above 5%/],
  ])("of %j against %j exits with %i", async ([before, after, status, text]) => {
    const { save, weft } = folder();
    for (const [side, rates] of Object.entries({ before, after }))
      for (const rate of rates) await save(`${side}/${rate}`, rate);
    const result = await weft("cmp before after --fail-on-regression 5%");
    expect([result.status, result.stdout]).toEqual([status, expect.stringMatching(text)]);
  });

  test("takes a sweep row by row, and lists the rows without a partner", async () => {
    const { save, json, weft } = folder();
    const sweeps = {
      before: { "1KiB/1": 100, "1KiB/8": 400, "1MiB/1": 20 },
      after: { "1KiB/1": 50, "1KiB/8": 400, "1MiB/1": 20, "1MiB/8": 900 },
    };
    for (const [side, rows] of Object.entries(sweeps)) {
      for (const [row, rate] of Object.entries(rows)) {
        const [size, concurrent] = row.split("/");
        await save(`${side}/${row}`, rate, {
          run: { settings: { "obj.size": size, concurrent, host: `port-${runs}` } },
        });
      }
    }
    const { operations, unpaired, gate } = await json("cmp before after --fail-on-regression 5%");
    expect(Object.values(operations).map(({ changes }) => Math.round(changes.objectsPerSec.percent) || 0)).toEqual([
      -50, 0, 0,
    ]);
    expect(gate.regressions[0].op).toBe("GET (--obj.size 1KiB, --concurrent 1)");
    expect(unpaired).toEqual({ before: [], after: ["--obj.size 1MiB, --concurrent 8"] });
    expect((await weft("cmp after before --fail-on-regression 500%")).status).toBe(3);
  });

  test("takes runs of several stages stage by stage", async () => {
    const { save, json } = folder();
    await save("before", [100, 100]);
    await save("after", [50, 400]);
    const { gate } = await json("cmp before.csv.zst after.csv.zst --fail-on-regression 5%");
    expect(gate.regressions[0].message).toBe("GET (stage s0) throughput -50.00% (worse)");
  });

  test("leads with a run's lost objects, in text and on the page", async () => {
    const { save, weft, cwd } = folder();
    await save("clean", 100);
    const lost = closedLoop(1, 6000, 6200, () => ({
      ms: 1,
      op: "AUDIT",
      phase: Phase.audit,
      stage: 1,
      ...failure("lost"),
    }));
    await save("lossy", 100, { extra: [lost] });
    const { status, stdout } = await weft("cmp clean.csv.zst lossy.csv.zst --html page.html");
    expect([status, stdout]).toEqual([4, expect.stringMatching(/^Audit: FAILED. lossy.csv.zst: .*200 lost/)]);
    expect(readFileSync(join(cwd, "page.html"), "utf8")).toMatch(/verdict bad">Audit: FAILED/);
  });

  test.for(["put-client2.csv.zst", "second.json"])("knows a merge of warp's files for warp's (%s)", async (second) => {
    const { save, weft, json, cwd } = folder();
    await save("ours", 100, { fields: { op: "PUT" } });
    writeFileSync(join(cwd, "second.json"), (await weft(`analyze ${WARP}put-client2.csv.zst --json`)).stdout);
    await weft(`merge ${WARP}put-client1.csv.zst ${second.endsWith("json") ? second : WARP + second} --benchdata both`);
    const { warnings } = await json(`cmp both.${second.endsWith("json") ? "json" : "csv"}.zst ours.csv.zst`);
    expect(warnings.map(({ code }) => code)).toContain("different-tools");
  });
});

describe.concurrent("merge", () => {
  const together = { run: { originMs: 1.7e12 } };

  test.for(["csv", "json"])("refuses a merged %s file beside one of its parts", async (form) => {
    const { save, weft, cwd } = folder();
    for (const [name, rate] of Object.entries({ a: 10, b: 20, c: 40 })) {
      await save(name, rate, together);
      writeFileSync(join(cwd, `${name}.json`), (await weft(`analyze ${name}.csv.zst --json`)).stdout);
    }
    const file = (name) => (form === "csv" ? `${name}.csv.zst` : `${name}.json`);
    await weft(`merge ${file("a")} ${file("b")} --benchdata ab`);
    for (const part of [file("b"), "b.csv.zst"]) {
      const { status, stderr } = await weft(`merge ${part} ab.${form}.zst`);
      expect([status, stderr]).toEqual([2, expect.stringContaining("hold the same run")]);
    }
    expect((await weft(`merge ${file("c")} ab.${form}.zst`)).stdout).toContain("Merged 350 requests");
  });

  test("of unlike runs gives each figure true or not at all, and keeps their verdicts", async () => {
    const { save, weft, json } = folder();
    const ranged = {
      stages: [{ phase: "measured", groups: [{ operations: [{ type: "get", options: { rangeBytes: 9 } }] }] }],
    };
    const unmade = { type: "unmade", agent: "agent-1", stage: 0, group: 0, count: 7 };
    await save("paced", 10, { ...together, fields: { delayNs: 0, key: "a" }, extra: [unmade] });
    await save("ranged", 500, { run: { ...together.run, plan: ranged }, fields: { bytes: 9, key: "b" } });
    await save("put", 100, { run: { ...together.run, thresholds: ["max<1ms"] }, fields: { op: "PUT" } });
    await weft("merge paced.csv.zst ranged.csv.zst put.csv.zst --benchdata all");
    const { operations, warnings, checks } = await json("analyze all.csv.zst");
    const { GET, PUT } = operations;
    expect([GET.concurrency, PUT.concurrency, GET.unmade, PUT.unmade]).toEqual([2, 1, 7, undefined]);
    expect([GET.workingSet.objects, GET.workingSet.bytes, GET.serviceMs]).toEqual([2, undefined, undefined]);
    expect(warnings.map(({ code }) => code)).not.toContain("agents-uneven");
    expect(checks[0]).toEqual({ name: "threshold max<1ms", status: "failed", evidence: "put.csv.zst: was 10.0ms" });
  });
});

test("the page of a warp run leads with its GETs, and not with the uploads that prepared them", async () => {
  const { weft, cwd } = folder();
  const { stdout } = await weft(`analyze ${WARP}get-randsize.csv.zst --html page.html`);
  expect(stdout).toMatch(/Report: GET.*\n \* Average: 136.84 MiB\/s.*\n.*99%: 47.6ms/);
  const figures = readFileSync(join(cwd, "page.html"), "utf8").match(/<dl class="figures">.*?<\/dl>/s)[0];
  expect(figures).toMatch(/GET: Throughput<\/dt><dd>137 MiB\/s.*GET: p99 latency<\/dt><dd>47.6 ms/s);
});

test("a suite is not resumed on another number of agents", async (context) => {
  const { server, cwd } = await sceneFor(context);
  const suite = `targets: [{name: s3, host: "${server.host}", bucket: bench}]\ncases: [{operations: put, sizes: 10, concurrency: 2, count: 4}]`;
  writeFileSync(join(cwd, "suite.yml"), suite);
  const env = { S3_ACCESS_KEY: "a", S3_SECRET_KEY: "secret-key" };
  const { flags } = await startAgents(2);
  expect((await runWeft(["suite", "suite.yml", ...flags], { cwd, env })).status).toBe(0);
  const { status, stderr } = await runWeft(["suite", "suite.yml", "--cycles", 2], { cwd, env });
  expect([status, stderr]).toEqual([2, expect.stringContaining("was made on 2 agents, not 1")]);
});

test("a COSBench work does not pass on part of its operations", async () => {
  const { save, json } = folder();
  const names = (max) => ({ selector: { kind: "sequence", min: 1, max } });
  const plan = {
    sets: [{ keys: { kind: "literal", onePass: true, bucket: names(3), object: names(30) } }],
    stages: [
      { name: "clean", phase: "measured", groups: [{ name: "w", workers: 3, operations: [{ set: 0 }], stop: {} }] },
    ],
  };
  const lostAgent = { type: "warning", code: "agent-lost", message: "An agent was lost.", partial: true };
  await save("run", 12, {
    run: { plan, settings: { afr: "cleanup:0" } },
    fields: { op: "DELETE" },
    extra: [lostAgent],
  });
  const { works, checks } = await json("analyze run.csv.zst");
  expect([works[0].status, checks[0]]).toEqual([
    "incomplete",
    { name: "work clean/w", status: "not-proven", evidence: expect.stringMatching(/^6[01] of 90 operations made/) },
  ]);
});
