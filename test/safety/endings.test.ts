import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { randomId, runPlan } from "../../packages/coordinator/src/api";
import { startAgentProcess } from "../support/agents";
import { startRelay } from "../support/relay";
import { runWeft, startWeft, WEFT } from "../support/weft";
import { on, sceneFor } from "../verdicts/scene";

const PUT = "put --obj.size 1KiB --rate 50 --benchdata x --full";
const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000 });
const isRunning = (pid) => existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** Runs a shell line in a terminal of its own, which closes when `script` is killed. WEFT stands for the command. */
function inTerminal(line, args, cwd) {
  const weft = `sh -c 'echo $$ >pid; exec "$@"' sh ${[process.execPath, WEFT, ...args].map((word) => `'${word}'`).join(" ")}`;
  const terminal = spawn("script", ["-qec", line.replace("WEFT", () => weft), "/dev/null"], {
    cwd,
    stdio: ["pipe", "ignore", "ignore"],
    env: { ...process.env, SHELL: "/bin/sh" },
  });
  return { close: () => terminal.kill("SIGKILL"), pid: () => Number(readFileSync(join(cwd, "pid"), "utf8")) };
}

describe.concurrent("when the terminal closes", () => {
  test.for([
    ["nohup WEFT & wait", true],
    ["WEFT; true", false],
  ])("a run started as %s goes on: %s", async ([line, goesOn], context) => {
    const { cwd, argsOf, bucket, toolJson } = await sceneFor(context);
    const terminal = inTerminal(line, argsOf(`${PUT} --duration 5s --at '4s:touch restarted'`), cwd);
    await waitUntil(() => bucket.sortedKeys.length > 5);
    terminal.close();
    await waitUntil(() => !isRunning(terminal.pid()));
    const { complete, warnings } = await toolJson("analyze x.csv.zst");
    context.expect([complete, existsSync(join(cwd, "restarted")), bucket.sortedKeys]).toEqual([goesOn, goesOn, []]);
    context.expect(warnings.some(({ message }) => message.includes("did not run: touch"))).toBe(!goesOn);
  });

  test("an agent under nohup goes on", async (context) => {
    const { cwd, text } = await sceneFor(context);
    const terminal = inTerminal("nohup WEFT & wait", ["client", "127.0.0.1:0"], cwd);
    const log = () => (existsSync(join(cwd, "nohup.out")) ? readFileSync(join(cwd, "nohup.out"), "utf8") : "");
    const [address] = await waitUntil(() => /127\.0\.0\.1:\d+/.exec(log()));
    context.onTestFinished(() => process.kill(terminal.pid()));
    terminal.close();
    context.expect((await text(`${PUT} --duration 1s --agents ${address}`)).status).toBe(0);
  });
});

describe.concurrent("a run saves, reports and cleans up", () => {
  test("after SIGHUP, however often it comes", async (context) => {
    const { cwd, argsOf, bucket } = await sceneFor(
      context,
      on("DeleteObjects", () => ({ delayMs: 500 })),
    );
    const run = startWeft(argsOf(`${PUT} --duration 1m --at 50s:reboot-nothing`), { cwd, env: { _: "" } });
    await waitUntil(() => bucket.sortedKeys.length > 5);
    run.child.kill("SIGHUP");
    await run.waitFor(/Cleaning up/);
    run.child.kill("SIGHUP");
    const { status, stdout } = await run.done;
    context
      .expect([status, stdout, bucket.sortedKeys])
      .toEqual([3, expect.stringContaining("did not run: reboot-nothing"), []]);
  });

  test("after an exception that nothing catches", async (context) => {
    const { cwd, argsOf, bucket } = await sceneFor(context);
    writeFileSync(join(cwd, "bug.cjs"), 'process.on("SIGUSR2", () => { throw new Error("a planted bug"); });');
    const run = startWeft(argsOf(`${PUT} --duration 1m`), { cwd, env: { NODE_OPTIONS: "-r ./bug.cjs" } });
    await waitUntil(() => bucket.sortedKeys.length > 5);
    run.child.kill("SIGUSR2");
    const { status, stdout } = await run.done;
    context.expect([status, bucket.sortedKeys]).toEqual([3, []]);
    context.expect(stdout).toMatch(/A planted bug.*Report: PUT/s);
  });

  test.for(["ending", "finish"])("after an observer throws in %s", async (step, context) => {
    const { cwd, server, bucket } = await sceneFor(context);
    const runId = randomId();
    const plan = {
      runId,
      seed: 1,
      agents: 1,
      target: server.target,
      setup: { buckets: ["bench"] },
      sets: [{ keys: { kind: "computed", buckets: ["bench"], id: runId, count: 0 } }],
      stages: [
        { name: "put", phase: "measured", groups: [{ workers: 1, operations: [{ type: "put" }], stop: { count: 5 } }] },
      ],
    };
    const finish = vi.fn();
    const observers = [{ [step]: () => Promise.reject(new Error("planted")) }, { finish }];
    await context
      .expect(runPlan(plan, { file: join(cwd, "x.csv.zst"), observers, quiet: true }))
      .rejects.toMatchObject({ code: "observer-failed", exitStatus: 3 });
    context
      .expect([finish.mock.calls[0][0].summary.complete, bucket.sortedKeys, readdirSync(cwd)])
      .toEqual([true, [], ["x.csv.zst"]]);
  });
});

test.concurrent("an agent whose link drops as the run ends is free for the next", async (context) => {
  const { text, argsOf } = await sceneFor(context);
  const agent = await startAgentProcess();
  const relay = await startRelay(agent.address);
  // The release is the only message with this word.
  relay.onMessage = (bytes) => bytes.includes("release") && relay.close();
  const line = "put --obj.size 1KiB --requests 5";
  context.expect((await runWeft(argsOf(`${line} --agents ${relay.address}`))).status).toBe(0);
  context.expect(relay.isClosed).toBe(true);
  context.expect((await text(`${line} --agents ${agent.address}`)).status).toBe(0);
});
