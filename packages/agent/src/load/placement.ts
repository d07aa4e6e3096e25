import { LIMITS } from "@weft/shared/plan/limits";
import type { Plan } from "@weft/shared/plan/plan";
import { lengthOf, type Span, share } from "@weft/shared/plan/share";
import type { Group } from "@weft/shared/plan/stage";

/** Which of a group's workers one thread runs. */
export interface Placement {
  agentIndex: number;
  threadIndex: number;
  /** The agent's threads that have workers of this group. */
  threads: number;
  workers: Span;
  allWorkers: number;
}

const workersOn = (plan: Plan, group: Group, agentIndex: number): Span => share(group.workers, plan.agents, agentIndex);

export function placementOf(
  plan: Plan,
  group: Group,
  agentIndex: number,
  threadIndex: number,
  threads: number,
): Placement {
  const onAgent = workersOn(plan, group, agentIndex);
  const { from, to } = share(lengthOf(onAgent), threads, threadIndex);
  const workers = { from: onAgent.from + from, to: onAgent.from + to };
  return { agentIndex, threadIndex, threads: Math.min(threads, lengthOf(onAgent)), workers, allWorkers: group.workers };
}

/** The most operations that an agent has in flight in any stage. */
export const peakLanes = (plan: Plan, agentIndex: number): number =>
  Math.max(
    ...plan.stages.map(({ groups }) =>
      groups.reduce((sum, group) => sum + lengthOf(workersOn(plan, group, agentIndex)) * group.lanesPerWorker, 0),
    ),
  );

/** No more threads than have work. A thread reads only the versions that it wrote, so each needs keys of its own. */
export function threadsFor(plan: Plan, agentIndex: number, mostThreads: number): number {
  const workers = plan.stages.flatMap(({ groups }) =>
    groups.map((group) => lengthOf(workersOn(plan, group, agentIndex))),
  );
  const versioned = plan.sets.flatMap(({ keys }) =>
    keys.kind === "computed" && keys.versions > 0 ? [keys.count / plan.agents / 2] : [],
  );
  return Math.max(1, Math.floor(Math.min(mostThreads, LIMITS.threadsPerAgent, Math.max(0, ...workers), ...versioned)));
}
