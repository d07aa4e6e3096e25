import { expect, test } from "vitest";
import { startAgents } from "../support/agents";
import { reportOf } from "../support/weft";

test("calibrate measures every agent against a null server of its own", async () => {
  const { agents, flags } = await startAgents(2, { args: ["--allow-host", "s3.example.test"] });
  const { results } = await reportOf([
    "calibrate",
    ...flags,
    "--obj.size",
    "2MiB",
    "--duration",
    "2s",
    "--concurrent",
    4,
  ]);
  expect(results.map(({ agent, operation }) => `${agent} ${operation}`).sort()).toEqual(
    agents.flatMap(({ address }) => [`${address} get`, `${address} put`]).sort(),
  );
  for (const { objectsPerSec, mostObjectsPerSec, cpu, cores } of results) {
    expect([objectsPerSec > 0, cpu > 0, cores]).toEqual([true, true, 1]);
    expect(mostObjectsPerSec).toBeGreaterThanOrEqual(objectsPerSec);
  }
});
