// A thread works in rounds: it reads every ready socket, then lets those lanes record and sign, then writes all their
// requests. Replies are timed without waiting for other lanes, and each kind of work costs far less done in a row.

/** A reply that arrives during a round waits for its end, so a round is kept to a few tenths of a millisecond. */
const ROUND_TASKS = 24;

function roundStep(schedule: (run: () => void) => unknown, mostTasks: number): (task: () => void) => void {
  let waiting: (() => void)[] = [];
  let first = 0;
  const run = (): void => {
    const tasks = waiting.slice(first, first + mostTasks);
    first += tasks.length;
    if (first < waiting.length) schedule(run);
    if (first * 2 >= waiting.length) {
      waiting = waiting.slice(first);
      first = 0;
    }
    for (const task of tasks) task();
  };
  return (task) => {
    if (waiting.push(task) === first + 1) schedule(run);
  };
}

export const afterReads = roundStep(setImmediate, ROUND_TASKS);

/** A tick runs once every promise that can continue has done so. */
export const afterSigning = roundStep(process.nextTick, Number.POSITIVE_INFINITY);

/** One slice of one upload is made in each round, however many are running. */
export const inUploadTurn = roundStep(setImmediate, 1);
