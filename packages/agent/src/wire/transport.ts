import type { AccessKeys } from "@weft/shared/plan/target";
import type { Failure } from "./failure";

/** What a thread needs of whatever carries its requests, besides the S3 calls. */
export interface Transport {
  readonly traffic: { receivedBytes: number; sentBytes: number };
  setKeys(keys: AccessKeys): void;
  checkTimeouts(nowMs: number): void;
  /** Does not count a pause of this thread as a time without progress. */
  excuse?(pausedMs: number): void;
  /** Fails every request in flight, and every later one until `resume`. */
  abort(failure: Failure): void;
  resume(): void;
}
