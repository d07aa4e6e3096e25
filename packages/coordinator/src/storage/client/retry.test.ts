import { expect, test } from "vitest";
import { Failure, replyFailure } from "../../../../agent/src/s3/http1/failure";
import { Retry } from "./storage";

/** The time-out of each attempt, when all fail alike. */
function attempts(failure, hosts) {
  const retry = new Retry(1000, hosts);
  const timeouts = [retry.timeoutMs];
  while (retry.pauseAfter(failure) !== undefined) timeouts.push(retry.timeoutMs);
  return timeouts;
}

test("only passing failures are retried, and every host may refuse", () => {
  expect(attempts(replyFailure(403, "AccessDenied", ""), 4)).toHaveLength(1);
  expect(attempts(replyFailure(503, "SlowDown", ""), 4)).toHaveLength(6);
  expect(attempts(new Failure("connection refused", ""), 120)).toHaveLength(125);
});

test("silence moves on to a few other hosts, then gets one longer wait", () => {
  expect(attempts(new Failure("timeout", ""), 1)).toEqual([1000, 2000]);
  expect(attempts(new Failure("timeout", ""), 120)).toEqual([1000, 1000, 1000, 2000]);
});
