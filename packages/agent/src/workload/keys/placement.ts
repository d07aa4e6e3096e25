import { portion, type Span } from "@weft/shared/plan/share";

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
