import { expect, test } from "vitest";
import { startAgentProcess, startAgents } from "../support/agents";
import { freePort } from "../support/processes";
import { reportOf, runWeft } from "../support/weft";

const CALIBRATE = ["calibrate", "--obj.size", "2MiB", "--duration", "2s", "--concurrent", 4];

test("calibrate gives the rates that the agent itself counted, scaled to its cores", async () => {
  const port = await freePort();
  const agent = await startAgentProcess({
    args: ["--workers", 1, "--health-port", port, "--allow-host", "s3.example.test"],
  });
  const { results } = await reportOf([...CALIBRATE, "--agents", agent.address]);
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(results.map(({ operation, bytes, cores }) => [operation, bytes, cores])).toEqual([
    ["get", 2 ** 21, 1],
    ["put", 2 ** 21, 1],
  ]);
  for (const { operation, objectsPerSec, mostObjectsPerSec, cpu } of results) {
    const counted = Number(
      new RegExp(`requests_total\\{(?=.*op="${operation.toUpperCase()}")(?=.*phase="measured").*\\} (\\d+)`).exec(
        metrics,
      )[1],
    );
    // Each of the four workers may have had a request across each end of the window.
    expect(Math.abs(2 * objectsPerSec - counted)).toBeLessThanOrEqual(8);
    expect(mostObjectsPerSec).toBeCloseTo(objectsPerSec / Math.min(1, cpu), 6);
    expect(cpu).toBeGreaterThan(0.02);
    expect(cpu).toBeLessThan(1.5);
  }
});

test("its table has a row for each agent and case", async () => {
  const { agents, flags } = await startAgents(2);
  const rows = [...(await runWeft([...CALIBRATE, ...flags])).stdout.matchAll(/^(\S+) +(GET|PUT) 2 MiB +[1-9].*$/gm)];
  expect(rows.map(([, agent, op]) => `${agent} ${op}`).sort()).toEqual(
    agents.flatMap(({ address }) => [`${address} GET`, `${address} PUT`]).sort(),
  );
});
