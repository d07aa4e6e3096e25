// Where each worker runs. A group's seats are dealt like cards: in turn to the agents, and on each agent in turn to
// its threads. The next group of the stage goes on where the last one stopped, so small groups spread out too.

import { LIMITS } from "@weft/shared/plan/limits";
import type { Plan } from "@weft/shared/plan/plan";
import { lengthOf, type Span, share } from "@weft/shared/plan/share";
import { mostWorkersOf } from "@weft/shared/plan/stage";
import type { OwnSeats, Placement } from "../workload/keys/placement";
import { partOf } from "../workload/keys/placement";
import type { SetGroup } from "./ownership";
import { isAudit, setGroupsOf } from "./ownership";

/** So many seats, dealt from a position on. */
export interface Seats {
  first: number;
  count: number;
}

const modulo = (value: number, divisor: number): number => ((value % divisor) + divisor) % divisor;

export const seatsOnAgent = ({ first, count }: Seats, agents: number, agentIndex: number): Span =>
  share(count, agents, modulo(agentIndex - first, agents));

/** An agent's threads in the order in which they are dealt these seats. */
export const rankOf = ({ first }: Seats, agents: number, agentIndex: number, threads: number, thread: number): number =>
  modulo(thread - Math.ceil((first - agentIndex) / agents), threads);

/** The places of all of a plan's workers. */
export class Layout {
  /** By stage and group. */
  private readonly groups: { seats: Seats; home: Seats }[][];
  private readonly homes = new Map<number, Seats>();

  constructor(private readonly plan: Plan) {
    const setGroups = setGroupsOf(plan);
    const placed = new Map<SetGroup, Seats>();
    this.groups = plan.stages.map(({ groups }) => {
      let next = 0;
      return groups.map((group) => {
        const setGroup = setGroups.get(group);
        const home = (setGroup && placed.get(setGroup)) ?? { first: next, count: setGroup?.owners ?? group.workers };
        if (setGroup && !placed.has(setGroup)) for (const set of setGroup.sets) this.homes.set(set, home);
        if (setGroup) placed.set(setGroup, home);
        // An audit must reach every owner, however few workers it has.
        const seats = { ...home, count: isAudit(group) ? home.count : Math.min(home.count, group.workers) };
        next = Math.max(next, seats.first + seats.count);
        return { seats, home };
      });
    });
  }

  /** The seats among which a set's objects are divided, if it needs owners. */
  homeOf(set: number): Seats | undefined {
    return this.homes.get(set);
  }

  placementOf(stage: number, group: number, agentIndex: number, threadIndex: number, threads: number): Placement {
    const { agents, stages } = this.plan;
    const dealt = this.groups[stage]![group]!;
    const rank = rankOf(dealt.seats, agents, agentIndex, threads, threadIndex);
    const own = (seats: Seats): OwnSeats => {
      const onAgent = seatsOnAgent(seats, agents, agentIndex);
      const { from, to } = share(lengthOf(onAgent), threads, rank);
      return { from: onAgent.from + from, to: onAgent.from + to, all: seats.count };
    };
    const seats = own(dealt.seats);
    const planned = stages[stage]!.groups[group]!;
    const allWorkers = Math.max(mostWorkersOf(planned), seats.all);
    const workers = partOf(allWorkers, seats);
    return {
      agentIndex,
      threadIndex,
      threads: Math.min(threads, lengthOf(seatsOnAgent(dealt.seats, agents, agentIndex))),
      rank,
      seats,
      home: own(dealt.home),
      workers,
      allWorkers,
      startingWorkers: Math.min(lengthOf(workers), Math.max(1, lengthOf(partOf(planned.workers, seats)))),
    };
  }

  /** The most operations that an agent has in flight in any stage. */
  peakLanes(agentIndex: number): number {
    return this.peak((stage, group) => {
      const { workers } = this.placementOf(stage, group, agentIndex, 0, 1);
      return lengthOf(workers) * this.plan.stages[stage]!.groups[group]!.lanesPerWorker;
    });
  }

  /** No more threads than have work. A thread reads only the versions that it wrote, so each needs keys of its own. */
  threadsFor(agentIndex: number, mostThreads: number): number {
    const { agents, sets } = this.plan;
    const seats = this.peak((stage, group) =>
      lengthOf(seatsOnAgent(this.groups[stage]![group]!.seats, agents, agentIndex)),
    );
    const versioned = sets.flatMap(({ keys }) =>
      keys.kind === "computed" && keys.versions > 0 ? [keys.count / agents / 2] : [],
    );
    return Math.max(1, Math.floor(Math.min(mostThreads, LIMITS.threadsPerAgent, seats, ...versioned)));
  }

  private peak(amountOf: (stage: number, group: number) => number): number {
    return Math.max(...this.groups.map((groups, stage) => groups.reduce((sum, _, at) => sum + amountOf(stage, at), 0)));
  }
}
