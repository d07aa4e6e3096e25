// Holds several agents in one process, and prints their addresses.
import { startAgent } from "../../packages/agent/src/server/agent";

const agents = await Promise.all(
  Array.from({ length: Number(process.argv[2]) }, () => startAgent({ port: 0, workers: 1 })),
);
console.log(JSON.stringify(agents.map(({ address }) => address)));
