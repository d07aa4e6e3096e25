import { type Address, parseAddress } from "../hosts/address";
import { bracketed } from "../plan/target";

export const AGENT_PORT = 7761;

export const formatAddress = ({ host, port = AGENT_PORT }: Address): string => `${bracketed(host)}:${port}`;

/** An agent's `host:port` in its one spelling, which is also its name in records and reports. */
export const agentAddress = (text: string): string => formatAddress(parseAddress(text));
