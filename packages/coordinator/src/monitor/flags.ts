import type { FlagValues } from "../cli/flag";
import { switchFlag, valueFlag } from "../cli/flag";
import { parseListenAddress } from "./address";
import { parseInfluxUrl } from "./influx-url";
import type { Monitor } from "./monitor";

export const monitorFlags = {
  web: switchFlag({ help: "Show the report's page live during the run, on a loopback port" }),
  serve: valueFlag("[HOST:]PORT", parseListenAddress, {
    help: "Serve warp's status and results API, on loopback unless a host is given, and stay up until stopped",
  }),
  prometheus: valueFlag("[HOST:]PORT", parseListenAddress, {
    help: "Serve the run's Prometheus metrics at /metrics, on loopback unless a host is given",
  }),
  influxdb: valueFlag("URL", parseInfluxUrl, {
    help: "Send running totals to InfluxDB 2, given as http(s)://TOKEN@HOST:PORT/BUCKET/ORG?tag=value",
    env: ["WARP_INFLUXDB_CONNECT"],
    secret: true,
  }),
};

/** The observers that the flags ask for. They listen and connect only once the run starts. */
export async function monitorObservers(_flags: FlagValues<typeof monitorFlags>): Promise<Monitor[]> {
  return []; // PLACEHOLDER
}

/** Call this once the report is printed. It resolves when no monitor has anything left to serve. */
export async function lingerMonitors(monitors: Monitor[]): Promise<void> {
  await Promise.all(monitors.map((monitor) => monitor.linger?.()));
}
