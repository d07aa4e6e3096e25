import { UsageError } from "@weft/shared/errors";
import { type Environment, type FlagTexts, invocationOf } from "../cli/invocation";
import { didYouMean } from "../cli/nearest";
import { workloads } from "../workloads/index";
import type { Workload } from "../workloads/workload";
import { type BenchmarkInvocation, flagsOfWorkload } from "./flags";
import { type Benchmark, planWorkload } from "./plan";

export async function loadWorkload(name: string): Promise<Workload> {
  if (Object.hasOwn(workloads, name)) return (await workloads[name]!.load()).default;
  const names = Object.keys(workloads);
  if (/^(iceberg|tables)/.test(name)) throw new UsageError(`"${name}" is refused: weft has no Iceberg benchmarks.`);
  throw new UsageError(`There is no benchmark "${name}".${didYouMean(name, names) || ` Use one of ${names.join(", ")}.`}`);
}

/**
 * Plans what `weft NAME FLAGS` would run, for `executePlan` or `runAndReport`. `env` is where `WARP_HOST` and its like
 * are looked up. With `"dry-run": "true"` it touches no network.
 */
export async function planBenchmark(
  name: string,
  texts: FlagTexts,
  env?: Environment,
): Promise<Benchmark & { invocation: BenchmarkInvocation }> {
  const workload = await loadWorkload(name);
  const invocation = invocationOf(name, flagsOfWorkload(workload), texts, { env });
  return { ...(await planWorkload(workload, invocation)), invocation };
}
