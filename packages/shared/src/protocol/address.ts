import type { Address } from "../hosts/address";
import { bracketed } from "../plan/target";

export const AGENT_PORT = 7761;

/** An agent's address, which is also its name in records and reports. */
export const formatAddress = ({ host, port = AGENT_PORT }: Address): string => `${bracketed(host)}:${port}`;
