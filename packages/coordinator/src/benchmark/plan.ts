import { randomInt } from "node:crypto";
import { UsageError } from "@weft/shared/errors";
import { randomId } from "@weft/shared/objects/keys";
import { type Plan, parsePlan } from "@weft/shared/plan/plan";
import type { Target } from "@weft/shared/plan/target";
import { printNotice } from "../cli/notice";
import type { RunOptions } from "../run/execute";
import { fleetOf } from "../run/fleet-flags";
import type { RunObserver } from "../run/observer";
import { publicBaseOf } from "../target/endpoints";
import { resolveTarget } from "../target/resolve";
import type { Design, RunContext, Workload } from "../workloads/workload";
import { Autoterm } from "./autoterm";
import { checkDesign, checkFlags } from "./checks";
import { type BenchmarkInvocation, settingsOf } from "./flags";
import { contentOf, sizeLawOf } from "./object-flags";
import { runOptionsOf } from "./run-options";
import { limitWrites, stagesOf } from "./stages";
import { uploadOf, withCustomerKey } from "./upload-flags";

export interface Benchmark {
  plan: Plan;
  options: RunOptions;
}

function contextOf({ flags, given }: BenchmarkInvocation, _target: Target, _observers: RunObserver[]): RunContext {
  const runId = randomId();
  const agents = Math.max(1, fleetOf(flags).addresses.length);
  const { bucket, prefix, concurrent } = flags;
  return {
    runId,
    agents,
    concurrent,
    workers: concurrent * agents,
    bucket,
    prefix,
    upload: uploadOf(flags),
    isGiven: (flag) => given.has(flag),
    noticeUnused(names, why) {
      const isSet = (name: string): boolean => given.has(name) && Reflect.get(flags, name) !== false;
      for (const name of names.filter(isSet)) printNotice(`--${name} has no effect: ${why}`);
    },
    ownSet(size, { count = 0, versions, folders } = {}) {
      if ("max" in size && (size.min ?? size.max) < size.max && !flags["obj.randsize"]) {
        printNotice("--obj.size MIN,MAX gives every object the size MAX. Add --obj.randsize to vary it.");
      }
      return {
        keys: {
          kind: "computed",
          buckets: [bucket],
          id: runId,
          prefix,
          count,
          versions,
          folders: flags.noprefix ? 0 : folders,
        },
        sizes: sizeLawOf(size, flags["obj.randsize"]),
        content: contentOf(flags),
      };
    },
    openDataset: () => Promise.reject(new UsageError("PLACEHOLDER")),
  };
}

/** The buckets of all sets, and whether any set is the run's to write. */
function footprintOf({ sets }: Design, run: RunContext): { buckets: string[]; writes: boolean } {
  const buckets = sets.flatMap(({ keys }) => (keys.kind === "computed" ? keys.buckets : [run.bucket]));
  const writes = sets.some(
    ({ keys }) => keys.kind === "literal" || (keys.kind === "computed" && keys.id === run.runId),
  );
  return { buckets: [...new Set(buckets)], writes };
}

/** Turns a workload and its flags into a plan. With `--dry-run` it touches no network. */
export async function planWorkload(workload: Workload, invocation: BenchmarkInvocation): Promise<Benchmark> {
  const { flags } = invocation;
  const { target, renewKeys } = await resolveTarget(flags, { offline: flags["dry-run"] });
  const observers: RunObserver[] = [];
  const run = contextOf(invocation, target, observers);
  checkFlags(workload, run, invocation);
  const design = await workload.design(flags, run);
  checkDesign(design, run, invocation);

  const { buckets, writes } = footprintOf(design, run);
  const plan = parsePlan({
    runId: run.runId,
    seed: flags.seed ?? randomInt(2 ** 47),
    agents: run.agents,
    target: {
      ...withCustomerKey(target, flags),
      publicBase: design.publicUrl ? publicBaseOf(design.publicUrl) : undefined,
    },
    upload: { ...run.upload, ...design.upload },
    setup: { buckets, create: writes, wipe: flags["wipe-bucket"], needs: design.needs },
    sets: design.sets,
    stages: stagesOf(design, run, invocation),
    cleanup: { enabled: writes && !flags.noclear && !flags["keep-data"], prefix: flags.prefix, keys: design.namedKeys },
  });
  if (flags["max-bytes"] !== undefined) limitWrites(plan, flags["max-bytes"]);
  if (flags.autoterm) {
    const skipMs = flags.rate ? Math.max(0, (flags["rate.ramp"] ?? 0) - (flags.warmup ?? 0)) : 0;
    observers.push(new Autoterm({ stableMs: flags["autoterm.dur"], percent: flags["autoterm.pct"], skipMs }));
  }
  const settings = { ...settingsOf(workload, invocation), agents: String(run.agents) };
  return { plan, options: { ...runOptionsOf(plan, invocation, settings), observers, renewKeys } };
}
