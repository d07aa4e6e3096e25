import { UsageError } from "@weft/shared/errors";
import { meanSize } from "@weft/shared/objects/sizes";
import type { Plan } from "@weft/shared/plan/plan";
import type { StageInput } from "@weft/shared/plan/stage";
import { formatBytes } from "@weft/shared/units/format";
import type { Design, RunContext } from "../workloads/workload";
import type { BenchmarkInvocation } from "./flags";
import { closedPacing, measuredPacing } from "./load-flags";

/** Enough to ride out a server that sheds a third of its requests. */
const PREPARE_RETRIES = 10;
const AUDIT_RETRIES = 3;

/** Prepare, the measured stage and the audit, as far as the run has them. */
export function stagesOf(design: Design, run: RunContext, { name, flags }: BenchmarkInvocation): StageInput[] {
  const { workers, agents } = run;
  if (design.count && flags.requests) throw new UsageError("--objects and --requests both say when to stop. Keep one.");
  const count = design.count ?? flags.requests;
  const durationMs = count && !run.isGiven("duration") ? undefined : flags.duration;
  if (durationMs === 0) throw new UsageError("--duration must be above 0.");

  const stages: StageInput[] = [];
  const pacing = closedPacing(flags, agents);
  if (design.prepare) {
    const group = { workers, pacing, retries: PREPARE_RETRIES, mustSucceed: true, ...design.prepare };
    stages.push({ name: "prepare", phase: "prepare", groups: [group] });
  }
  const measured = {
    workers,
    lanesPerWorker: design.lanesPerWorker,
    operations: design.operations,
    access: flags.access,
    pacing: measuredPacing(flags, agents),
    stop: { durationMs, count },
    warmupMs: flags.warmup,
    retries: flags.retries,
    verify: flags.verify,
  };
  stages.push({ name, phase: "measured", groups: [measured] });
  if (flags.audit) {
    const set = design.sets.findIndex(({ keys }) => keys.kind === "computed" && keys.id === run.runId);
    if (set < 0)
      throw new UsageError("--audit reads back the run's own objects, and this run writes none under its id. Drop it.");
    const group = { workers, pacing, operations: [{ type: "audit", set }], verify: true, retries: AUDIT_RETRIES };
    stages.push({ name: "audit", phase: "audit", groups: [group] });
  }
  return stages;
}

/** What the prepare stage writes. */
export function prepareBytes({ stages, sets }: Plan): number {
  const operation = stages.find(({ phase }) => phase === "prepare")?.groups[0]?.operations[0];
  if (!operation) return 0;
  const { keys, sizes } = sets[operation.set]!;
  const objects = keys.kind === "computed" ? keys.count * (keys.versions || 1) : 1;
  return Math.ceil(objects * Number(operation.options.files ?? 1) * meanSize(sizes));
}

/** Gives the measured stage what prepare leaves of `--max-bytes`. */
export function limitWrites(plan: Plan, maxBytes: number): void {
  const prepared = prepareBytes(plan);
  if (prepared > maxBytes) {
    throw new UsageError(
      `Prepare alone writes ${formatBytes(prepared)}, more than --max-bytes ${formatBytes(maxBytes)}. Lower --objects or --obj.size.`,
    );
  }
  plan.stages.find(({ phase }) => phase === "measured")!.groups[0]!.stop.writtenBytes = maxBytes - prepared;
}
