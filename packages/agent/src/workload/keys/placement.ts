import { portion, type Span } from "@weft/shared/plan/share";

/** One thread's range out of `all` positions, renumbered so that each thread's positions are consecutive. */
export interface OwnPositions extends Span {
  all: number;
}

/** Which of a group's workers one thread runs. */
export interface Placement {
  agentIndex: number;
  threadIndex: number;
  /** How many of the agent's threads have workers of this group, and this thread's index among them. */
  threads: number;
  rank: number;
  /** Determines this thread's part of the group's rate, limits and keys. */
  positions: OwnPositions;
  /** Determines which objects this thread owns, in the sets that need owners. */
  owners: OwnPositions;
  /** This thread's workers, including those that an arrival rate may add later. */
  workers: Span;
  allWorkers: number;
  /** How many of this thread's workers run from the start. */
  startingWorkers: number;
}

/** The part of `total` that belongs to a thread. The parts of all threads add up to `total` exactly. */
export const partOf = (total: number, positions: OwnPositions): Span => portion(total, positions, positions.all);
