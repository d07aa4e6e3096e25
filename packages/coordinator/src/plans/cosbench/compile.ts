import { randomInt } from "node:crypto";
import { randomId } from "@weft/shared/plan/object-keys";
import { type Plan, parsePlan } from "@weft/shared/plan/plan";
import type { StageInput } from "@weft/shared/plan/stage";
import type { Target } from "@weft/shared/plan/target";
import { groupsOf } from "./groups";
import { LiteralSets } from "./sets";
import type { Notice, Work, Workload } from "./workload";

export interface CompiledWorkload {
  plan: Plan;
  /** The COSBench work that each group comes from, indexed by the Plan's stage and group. */
  works: Work[][];
  /** The buckets in which objects are written or deleted. */
  changedBuckets: string[];
}

interface Step {
  stage: StageInput;
  works: Work[];
}

const isNormal = (work: Work): boolean => work.type === "normal";
const SUFFIXES = { before: " (create buckets)", main: "", after: " (delete buckets)" } as const;

/** One Plan for the whole file. It sets nothing up and cleans nothing up: the file's own stages do. */
export function compileWorkload(workload: Workload, target: Target, agents: number, notice: Notice): CompiledWorkload {
  const sets = new LiteralSets(notice);
  // If a file only fills or empties buckets, the user wants those stages measured.
  const onlySpecial = !workload.stages.some(({ works }) => works.some(isNormal));
  const steps = workload.stages.flatMap(({ name, closureDelay, works }) => {
    const compiled = works.map((work) => ({ work, ...groupsOf(work, sets, notice) }));
    const stageSteps = (["before", "main", "after"] as const).flatMap((part): Step[] => {
      const members = compiled.filter((member) => member[part]);
      if (members.length === 0 && part !== "main") return [];
      const measured = part === "main" && members.some(({ work }) => onlySpecial || isNormal(work));
      const groups = members.map((member) => member[part]!);
      const stage: StageInput = { name: name + SUFFIXES[part], phase: measured ? "measured" : "prepare", groups };
      return [{ stage, works: members.map(({ work }) => work) }];
    });
    stageSteps.at(-1)!.stage.pauseAfterMs = closureDelay * 1000;
    return stageSteps;
  });
  const plan = parsePlan({
    runId: randomId(),
    seed: randomInt(2 ** 32),
    agents,
    target,
    // COSBench writes each object with one request.
    upload: { multipart: false },
    setup: { buckets: [], create: false },
    sets: sets.build(),
    stages: steps.map(({ stage }) => stage),
    cleanup: { enabled: false },
  });
  return { plan, works: steps.map(({ works }) => works), changedBuckets: sets.changedBuckets() };
}
