import type { KeyPage } from "@weft/shared/plan/object-set";
import type { AccessKeys } from "@weft/shared/plan/target";
import type { Assignment, GroupOutcome, LoadListener } from "./assignment";

/** PLACEHOLDER. A run's worker threads. Methods reject with a WeftError if the plan cannot run or a thread dies. */
export class Load {
  static async open(_assignment: Assignment, _listener: LoadListener): Promise<Load> {
    throw new Error("not built");
  }
  get threads(): number {
    return 0;
  }
  /** Spreads a split set's page over the threads, and gives any other to all of them. */
  addKeys(_page: KeyPage): void {}
  setKeys(_keys: AccessKeys): void {}
  /** Builds the stage's workloads and opens its connections. */
  async ready(_stage: number): Promise<void> {}
  /** Runs the readied stage from a `monotonicMs()` time (its warm-up starts then). One outcome per group. */
  async run(_startAtMs: number): Promise<GroupOutcome[]> {
    return [];
  }
  /** Starts no more operations in this stage. Those still in flight after `graceMs` are aborted and recorded so. */
  stop(_graceMs?: number): void {}
  async close(): Promise<void> {}
}
