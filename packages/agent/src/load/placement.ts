// Where each worker runs. A group's seats are dealt like cards: in turn to the agents, and on each agent in turn to
// its threads. The next group of the stage goes on where the last one stopped, so small groups spread out too.

import { LIMITS } from "@weft/shared/plan/limits";
import type { Plan } from "@weft/shared/plan/plan";
import { lengthOf, portion, type Span, share } from "@weft/shared/plan/share";
import { mostWorkersOf } from "@weft/shared/plan/stage";
import type { Family } from "./ownership";
import { familiesOf, isAudit } from "./ownership";

/** So many seats, dealt from a position on. */
export interface Seats {
  first: number;
  count: number;
}

/** One thread's seats, numbered so that each thread's are in a row. */
export interface OwnSeats extends Span {
  all: number;
}

/** Which of a group's workers one thread runs. */
export interface Placement {
  agentIndex: number;
  threadIndex: number;
  /** The agent's threads that have workers of this group, and this one's place among them. */
  threads: number;
  rank: number;
  /** They decide this thread's part of the group's rate, limits and keys. */
  seats: OwnSeats;
  /** They decide which objects this thread owns, of the sets that need an owner. */
  home: OwnSeats;
  /** Those that an arrival rate may add are included. */
  workers: Span;
  allWorkers: number;
  /** How many of them run from the start. */
  startingWorkers: number;
}

/** The part of `total` that falls to a thread. The parts of all threads add up to it exactly. */
export const partOf = (total: number, seats: OwnSeats): Span => portion(total, seats, seats.all);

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
    const families = familiesOf(plan);
    const placed = new Map<Family, Seats>();
    this.groups = plan.stages.map(({ groups }) => {
      let next = 0;
      return groups.map((group) => {
        const family = families.get(group);
        const home = (family && placed.get(family)) ?? { first: next, count: family?.owners ?? group.workers };
        if (family && !placed.has(family)) for (const set of family.sets) this.homes.set(set, home);
        if (family) placed.set(family, home);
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
