import { startWeft } from "./weft";

export const TOKEN = "a-token-for-tests-0123456789abcdef0123456789";

/**
 * Starts `weft client` with one worker thread, by default on a free loopback port. Gives `address` and
 * `healthAddress` besides all that `startWeft` does. The process is killed after the test file.
 */
export async function startAgentProcess({ listen = "127.0.0.1:0", args = [], ...options } = {}) {
  const agent = startWeft(["client", listen, "--workers", 1, ...args], options);
  const [line] = await agent.waitFor(/^.*"Listening on .*\n/m);
  const { address, healthAddress } = JSON.parse(line);
  return { ...agent, address, healthAddress };
}

/** Several agents, and the `flags` that put a run on them. */
export async function startAgents(count, options = {}) {
  const agents = await Promise.all(Array.from({ length: count }, () => startAgentProcess(options)));
  return { agents, flags: ["--warp-client", agents.map(({ address }) => address).join(",")] };
}
