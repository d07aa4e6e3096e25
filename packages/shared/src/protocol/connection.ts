import { type Address, bracketed, parseAddress } from "../plan/host-address";

export const AGENT_PORT = 7761;

export const formatAddress = ({ host, port = AGENT_PORT }: Address): string => `${bracketed(host)}:${port}`;

/** An agent's `host:port` in canonical form, which is also its name in records and reports. */
export const agentAddress = (text: string): string => formatAddress(parseAddress(text));

/** How long agents keep running without their coordinator, and how long the coordinator waits for a silent agent. */
export const LEASE_MS = { min: 2000, usual: 60_000, max: 86_400_000 } as const;
