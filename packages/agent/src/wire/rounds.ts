// A thread works in rounds: it reads every ready socket, then lets those lanes record and sign, then writes all their
// requests. Replies are timed without waiting for other lanes, and each kind of work costs far less done in a row.

function roundStep(schedule: (run: () => void) => unknown): (task: () => void) => void {
  let waiting: (() => void)[] = [];
  const run = (): void => {
    const tasks = waiting;
    waiting = [];
    for (const task of tasks) task();
  };
  return (task) => {
    if (waiting.push(task) === 1) schedule(run);
  };
}

export const afterReads: (task: () => void) => void = roundStep(setImmediate);

/** A tick runs once every promise that can continue has done so. */
export const afterSigning: (task: () => void) => void = roundStep(process.nextTick);
