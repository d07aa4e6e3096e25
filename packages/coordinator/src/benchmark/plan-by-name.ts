import { type Environment, type FlagTexts, invocationOf } from "../cli/invocation";
import { loadWorkload } from "../workloads/index";
import { type BenchmarkInvocation, flagsOfWorkload } from "./flags";
import { type Benchmark, planWorkload } from "./plan";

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
