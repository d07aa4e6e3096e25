import { UsageError } from "@weft/shared/base/errors";
import { type FlagValues, valueFlag } from "../flags/flag";
import type { RunObserver } from "../run/observer";

const PROFILERS = ["cpu", "cpuio", "mem", "block", "mutex", "trace", "threads"];

function parseProfilers(text: string): string[] {
  const names = text
    .split(",")
    .map((name) => name.trim().toLowerCase())
    .filter(Boolean);
  const unknown = names.find((name) => !PROFILERS.includes(name));
  if (unknown !== undefined) throw new UsageError(`"${unknown}" is not one of ${PROFILERS.join(", ")}.`);
  return names;
}

export const serverProfileFlags = {
  serverprof: valueFlag("TYPES", parseProfilers, {
    help: `Have a MinIO server profile itself, and save that beside the run file. A list of ${PROFILERS.join(", ")}.`,
  }),
};

export async function serverProfileObservers({
  serverprof,
}: FlagValues<typeof serverProfileFlags>): Promise<RunObserver[]> {
  return serverprof?.length ? [new (await import("./server-profiler")).ServerProfiler(serverprof)] : [];
}
