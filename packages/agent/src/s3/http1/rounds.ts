// A thread works in rounds: it reads every ready socket, then lets those lanes record and sign, then writes all their
// requests. Replies are timed without waiting for other lanes, and each kind of work is far cheaper when batched.
import Queue from "denque";

/** A reply that arrives during a round waits for its end, so a round is kept to a few tenths of a millisecond. */
const ROUND_TASKS = 24;

function roundStep(schedule: (run: () => void) => unknown, mostTasks: number): (task: () => void) => void {
  const waiting = new Queue<() => void>();
  let isScheduled = false;
  const run = (): void => {
    for (let left = Math.min(mostTasks, waiting.length); left > 0; left--) waiting.shift()!();
    isScheduled = waiting.length > 0;
    if (isScheduled) schedule(run);
  };
  return (task) => {
    waiting.push(task);
    if (!isScheduled) schedule(run);
    isScheduled = true;
  };
}

export const afterReads = roundStep(setImmediate, ROUND_TASKS);

/** A `nextTick` callback queued from a promise runs after all pending promise callbacks. */
export const afterSigning = roundStep(process.nextTick, Number.POSITIVE_INFINITY);

/** One slice of one upload is made in each round, however many are running. */
export const inUploadTurn = roundStep(setImmediate, 1);
