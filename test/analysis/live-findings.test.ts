import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startAgentProcess, startAgents } from "../support/agents";
import { startScriptedS3 } from "../support/scripted-s3";
import { reportOf, runWeft, scratchDirectory } from "../support/weft";
import { codesOf } from "./runs";

const STAT = ["stat", "--objects", 4, "--concurrent", 2, "--duration", "4s"];

async function serverFor({ onTestFinished }, hook) {
  const server = await startScriptedS3({ hook });
  onTestFinished(server.stop);
  return server;
}

const onAgents = (agents) => ["--warp-client", agents.map(({ address }) => address).join()];
const nameOf = (report, agent) => report.agents.find(({ name }) => name.includes(agent.address)).name;
const messageOf = (report, code) => report.warnings.find((warning) => warning.code === code)?.message;

describe.concurrent("with real agents", () => {
  test("equal agents with time to spare draw no warning about the client", async (context) => {
    const server = await serverFor(context, () => ({ delayMs: 50 }));
    const { flags } = await startAgents(2);
    const report = await reportOf([...STAT, ...server.flags, ...flags]);
    expect(report.agents.map(({ requests, health }) => requests > 30 && health.length > 2)).toEqual([true, true]);
    expect(codesOf(report)).toEqual(["short-run"]);
  });

  test("an agent whose thread is always busy is called saturated, and its neighbour is not", async (context) => {
    const hog = join(scratchDirectory(), "hog.cjs");
    writeFileSync(
      hog,
      `if (!require("node:worker_threads").isMainThread)
        setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20), 1);`,
    );
    const server = await serverFor(context, () => ({ delayMs: 50 }));
    const agents = await Promise.all([{ env: { NODE_OPTIONS: `--require ${hog}` } }, {}].map(startAgentProcess));
    const report = await reportOf([...STAT, ...server.flags, ...onAgents(agents)]);
    expect(messageOf(report, "agent-saturated")).toContain(`Agent ${nameOf(report, agents[0])} was saturated`);
  });

  test("an agent on a slow path is named", async (context) => {
    let slow: unknown;
    const server = await serverFor(context, ({ operation, socket }) => {
      if (operation === "HeadObject") slow ??= socket;
      return { delayMs: socket === slow ? 200 : 10 };
    });
    const { flags } = await startAgents(2);
    const report = await reportOf([...STAT, "--concurrent", 1, ...server.flags, ...flags]);
    const [slowest] = report.agents.toSorted((a, b) => a.requests - b.requests);
    expect(messageOf(report, "agents-uneven")).toContain(`widely: ${slowest.name} did`);
  });
});

describe.concurrent("a real audit", () => {
  const PUT = ["put", "--objects", 20, "--obj.size", "1KiB", "--concurrent", 2, "--audit", "--benchdata", "run"];

  test("counts the writes that the server acknowledged and dropped", async (context) => {
    let puts = 0;
    const hook = ({ operation, body }) =>
      operation === "PutObject" && body.length === 1024 && ++puts % 5 === 0 ? { reply: { status: 200 } } : undefined;
    const server = await serverFor(context, hook);
    const { status, stdout, cwd } = await runWeft([...PUT, ...server.flags]);
    expect(stdout).toContain("Audit: FAILED. Audited 20 of 20 objects: 16 intact, 4 lost.");
    expect(status).toBe(4);
    expect((await reportOf(["analyze", "."], { cwd, status: 4 })).audit).toMatchObject({ verdict: "failed", lost: 4 });
  });

  test("is inconclusive when the server refuses its reads", async (context) => {
    const hook = ({ operation }) => (operation === "GetObject" ? { error: [403, "AccessDenied"] } : undefined);
    const server = await serverFor(context, hook);
    const report = await reportOf([...PUT, ...server.flags], { status: 3 });
    expect(report.audit).toMatchObject({ verdict: "inconclusive", objects: 20, unchecked: 20, lost: 0 });
    expect(messageOf(report, "audit-inconclusive")).toContain("could not read 20 objects");
  });
});
