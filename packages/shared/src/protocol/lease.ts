/** How long agents go on without their coordinator, and it waits for a silent agent. */
export const LEASE_MS = { min: 2000, usual: 60_000, max: 86_400_000 } as const;
