import { join } from "node:path";
import { startAgentProcess } from "../support/agents";
import { startRelay } from "../support/relay";
import { runWeft, startWeft } from "../support/weft";
import { commandOf } from "./scenario";
import { BUCKET, startPlantedServer } from "./server";

const AGENT_FAULT_AFTER_MS = 1000;

/** Runs the built program through a scenario, and gives what it said beside what the server knows. */
export async function runTrial(scenario, onFinished) {
  const server = await startPlantedServer(scenario);
  onFinished(() => server.s3.stop());

  const agents = await Promise.all(
    Array.from({ length: scenario.remoteAgents }, () => startAgentProcess({ args: ["--workers", scenario.threads] })),
  );
  onFinished(() => Promise.all(agents.map(({ child, done }) => child.kill("SIGKILL") && done)));
  const addresses = agents.map(({ address }) => address);
  const relay = scenario.agentFault === "cut" ? await startRelay(addresses[0]) : undefined;
  if (relay) {
    onFinished(relay.close);
    addresses[0] = relay.address;
  }

  const trial = { server, killed: undefined, lies: undefined };
  server.onMeasuring = () =>
    setTimeout(() => {
      relay?.cut();
      if (scenario.agentFault !== "kill") return;
      trial.killed = { atMs: Date.now() };
      agents[0].child.kill("SIGKILL");
    }, AGENT_FAULT_AFTER_MS);

  const fleet = addresses.length > 0 ? ["--agents", addresses.join()] : [];
  const weft = startWeft([
    ...commandOf(scenario),
    ...server.s3.flags,
    ...fleet,
    "--bucket",
    BUCKET,
    "--format",
    "json",
  ]);
  weft.waitFor(/^Waiting/m).then(
    () => {
      server.phase = "audit";
      trial.lies = server.lies();
    },
    () => {},
  );
  const live = await weft.done;
  if (!live.stdout) throw new Error(`weft gave no report, and exited with ${live.status}:\n${live.stderr}`);
  const report = JSON.parse(live.stdout);
  // A run without any record leaves no file.
  if (!report.file) return { ...trial, live, report };
  const analyzed = await runWeft(["analyze", report.file, "--format", "json"], { cwd: live.cwd });
  return { ...trial, live, report, analyzed, file: join(live.cwd, report.file) };
}
