import { setTimeout as sleep } from "node:timers/promises";
import { WeftError } from "@weft/shared/errors";
import { ErrorClass } from "@weft/shared/records/error-classes";
import type { Route } from "../wire/route";

/** More at once would overflow a server's accept queue. */
const CONNECTS_AT_ONCE = 128;
/** A host that takes longer over one connection is left for the run to find out about. */
const PATIENCE_MS = 1000;

/** Opens a connection for each lane before the start, so that the first requests measure the server alone. */
export async function warmConnections(routes: Route[], lanes: number): Promise<void> {
  const wanted = routes.flatMap((route, at) => {
    const missing = Math.ceil((lanes - at) / routes.length) - route.idleCount;
    return Array<Route>(Math.max(0, missing)).fill(route);
  });
  const givenUp = new Set<Route>();
  const connectNext = async (): Promise<void> => {
    for (let route = wanted.pop(); route; route = wanted.pop()) {
      if (givenUp.has(route)) continue;
      const failure = await Promise.race([route.openSpare(), sleep(PATIENCE_MS, "slow" as const, { ref: false })]);
      if (failure !== "slow" && failure?.errorClass === ErrorClass.clientLimit)
        throw new WeftError("client-limit", failure.message);
      if (failure) givenUp.add(route);
    }
  };
  await Promise.all(Array.from({ length: CONNECTS_AT_ONCE }, connectNext));
}
