import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");

/** An agent's main thread makes so little garbage that V8 leaves it for hundreds of runs, and the process grows. */
export const collectGarbage: () => void = runInNewContext("gc");
