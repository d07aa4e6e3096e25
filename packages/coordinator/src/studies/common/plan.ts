import { randomInt } from "node:crypto";
import { randomId } from "@weft/shared/plan/object-keys";
import { type Plan, type PlanInput, parsePlan } from "@weft/shared/plan/plan";
import type { GroupInput, StageInput } from "@weft/shared/plan/stage";
import type { Target } from "@weft/shared/plan/target";
import type { RenewKeys } from "../../storage/target/credentials";

/** Where a study's runs go. */
export interface Testbed {
  target: Target;
  renewKeys?: RenewKeys;
  agents: number;
  bucket: string;
  prefix: string;
  upload: PlanInput["upload"];
}

/** One measured group over one set of objects of one size. */
export interface Trial {
  sizeBytes: number;
  /** How many objects the group works on; 0 for one that writes its own. */
  objects: number;
  folders?: number;
  group: GroupInput & { name: string };
  /** The id of an earlier run that wrote the objects and kept them. */
  writtenBy?: string;
  /** Leaves the objects for later runs. */
  keep?: boolean;
}

/** Filling is not measured, so even a trial with one worker uses at least this many workers to fill. */
export const MIN_FILL_WORKERS = 16;
const FILL_RETRIES = 10;

export function trialPlan({ target, agents, bucket, prefix, upload }: Testbed, trial: Trial): Plan {
  const { objects, folders, group, writtenBy } = trial;
  const runId = randomId();
  const workers = Math.min(objects, Math.max(group.workers, MIN_FILL_WORKERS * agents));
  const fill: StageInput = {
    name: "prepare",
    phase: "prepare",
    groups: [{ workers, operations: [{ type: "fill" }], retries: FILL_RETRIES, mustSucceed: true }],
  };
  const measured: StageInput = { name: group.name, phase: "measured", groups: [group] };
  return parsePlan({
    runId,
    seed: randomInt(2 ** 32),
    agents,
    target,
    upload,
    setup: { buckets: [bucket] },
    sets: [
      {
        keys: { kind: "computed", buckets: [bucket], id: writtenBy ?? runId, prefix, folders, count: objects },
        sizes: { kind: "fixed", bytes: trial.sizeBytes },
      },
    ],
    stages: objects > 0 && !writtenBy ? [fill, measured] : [measured],
    cleanup: { enabled: !trial.keep, prefix },
  });
}
