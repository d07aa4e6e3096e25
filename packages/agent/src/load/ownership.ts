// Each object of a changing set belongs to one thread, and only that thread reads, deletes and audits it. So a read
// never races with a delete, although threads share nothing. This file decides how many owners a set is split among.

import type { Plan } from "@weft/shared/plan/plan";
import type { Group } from "@weft/shared/plan/stage";
import type { OperationKind } from "../workload/operations/operation";
import { operationsOf, setsChangedIn } from "../workload/operations/registry";

/** Sets that need owners and are used together, directly or through other sets. Their groups share threads. */
export interface SetGroup {
  sets: Set<number>;
  owners: number;
}

/** What one group does with one set. */
interface Use {
  group: Group;
  set: number;
  effects: Set<OperationKind["effect"]>;
}

export const isAudit = ({ operations }: Group): boolean => operations.every(({ type }) => type === "audit");

function usesOf(plan: Plan, group: Group, changed: Set<number>): Use[] {
  const uses = new Map<number, Use>();
  const add = (set: number, effect: OperationKind["effect"]): void => {
    const { keys } = plan.sets[set]!;
    // A fill of plain objects leaves nothing to remember, so any thread may do it.
    const needsOwner =
      keys.kind === "computed"
        ? keys.versions > 0 || (changed.has(set) && effect !== "fills")
        : keys.kind === "listed" && keys.split;
    if (needsOwner) uses.set(set, { group, set, effects: (uses.get(set)?.effects ?? new Set()).add(effect) });
  };
  for (const { kind, set, affectedSet } of operationsOf(plan, group)) {
    add(affectedSet, kind.effect);
    if (set !== affectedSet) add(set, "reads");
  }
  return [...uses.values()];
}

/**
 * The number of owners: the worker count of the largest group, capped by that of any group that must reach every owner.
 */
function ownersOf({ sets }: Plan, all: Use[]): number {
  const uses = all.some(({ group }) => !isAudit(group)) ? all.filter(({ group }) => !isAudit(group)) : all;
  const dependedOn = new Set(uses.filter(({ effects }) => !effects.has("writes")).map(({ set }) => set));
  const mustReachAll = ({ group, set, effects }: Use): boolean => {
    const { keys } = sets[set]!;
    if (effects.has("writes")) return keys.kind === "computed" && keys.count === 0 && dependedOn.has(set);
    return effects.has("deletes") || effects.has("fills") || group.access.kind === "once";
  };
  const most = uses.reduce((most, { group }) => Math.max(most, group.workers), 1);
  return uses.filter(mustReachAll).reduce((least, { group }) => Math.min(least, group.workers), most);
}

/** Maps each worker group that uses a set with owners to its SetGroup. */
export function setGroupsOf(plan: Plan): Map<Group, SetGroup> {
  const changed = setsChangedIn(plan);
  const usesBySet = new Map<number, Use[]>();
  for (const group of plan.stages.flatMap(({ groups }) => groups)) {
    const own = usesOf(plan, group, changed);
    const [joined = [], ...others] = new Set(
      own.flatMap(({ set }) => (usesBySet.has(set) ? [usesBySet.get(set)!] : [])),
    );
    for (const use of [...own, ...others.flat()]) {
      joined.push(use);
      usesBySet.set(use.set, joined);
    }
  }
  const setGroups = new Map<Group, SetGroup>();
  for (const uses of new Set(usesBySet.values())) {
    const setGroup = { sets: new Set(uses.map(({ set }) => set)), owners: ownersOf(plan, uses) };
    for (const { group } of uses) setGroups.set(group, setGroup);
  }
  return setGroups;
}
