import type { KeyPage } from "@weft/shared/plan/object-set";
import type { Plan } from "@weft/shared/plan/plan";
import type { AccessKeys } from "@weft/shared/plan/target";
import type { Warning } from "../analysis/summary";
import type { Written } from "./written";

/** The unmeasured work on a plan's buckets. */
export interface Site {
  /** The plan with its region filled in. */
  readonly plan: Plan;
  /** What the report should say about the buckets, such as `deletes-add-markers`. */
  readonly warnings: Warning[];
  /** The keys of every listed set, a page at a time. Throws if a set is empty. `onLimit` hears of keys left out. */
  listKeys(onLimit?: (message: string) => void): AsyncIterable<KeyPage>;
  setKeys(keys: AccessKeys): void;
  /** Removes what `plan.cleanup` names. Throws a WeftError that gives the `weft cleanup` command if some is left. */
  cleanUp(written?: Written, onProgress?: (removed: number) => void): Promise<number>;
  /** The `weft cleanup` command line for this run, without secrets. */
  readonly cleanupCommand: string;
  close(): void;
}

/** Runs the preflight and `plan.setup`. Throws a WeftError of one clear sentence. The AWS SDK loads only now. */
export const openSite = async (plan: Plan): Promise<Site> => (await import("./set-up")).setUp(plan);
