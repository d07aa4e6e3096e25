import { setImmediate } from "node:timers/promises";

/** A Clock that moves only when a test says so. */
export function manualClock() {
  const timers = new Set();
  let nowMs = 0;
  const schedule = (timer) => {
    timers.add(timer);
    return () => timers.delete(timer);
  };
  const nextUntil = (untilMs) =>
    [...timers].filter(({ dueMs }) => dueMs <= untilMs).sort((a, b) => a.dueMs - b.dueMs)[0];
  return {
    nowMs: () => nowMs,
    after: (ms, run) => schedule({ dueMs: nowMs + Math.max(0, ms), run }),
    every: (ms, run) => schedule({ dueMs: nowMs + ms, everyMs: ms, run }),
    /** Runs each timer at its time, and lets promises settle in between. */
    async advance(ms) {
      const untilMs = nowMs + ms;
      await setImmediate();
      for (let timer = nextUntil(untilMs); timer; timer = nextUntil(untilMs)) {
        nowMs = Math.max(nowMs, timer.dueMs);
        if (timer.everyMs) timer.dueMs = nowMs + timer.everyMs;
        else timers.delete(timer);
        timer.run();
        await setImmediate();
      }
      nowMs = untilMs;
    },
    /** Time passes and no timer runs, as in a suspended process. */
    jump(ms) {
      nowMs += ms;
    },
  };
}
