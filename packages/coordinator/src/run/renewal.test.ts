import { expect, test } from "vitest";
import { manualClock } from "../../../../test/support/manual-clock";
import { RunClock } from "./clock";
import { keepKeysFresh } from "./renewal";

test("keys are fetched again until the run is over, and a spell of failures is told once", async () => {
  const over = new AbortController();
  const answers = ["first", undefined, undefined, "second"];
  const seen = [];
  const time = manualClock();
  const renewing = keepKeysFresh({
    clock: new RunClock(time, 0),
    async renew() {
      const accessKey = answers.shift();
      if (!accessKey) throw new Error("down");
      return { accessKey, secretKey: "secret", expiresAtMs: time.nowMs() + 3_600_000 };
    },
    apply: ({ accessKey }) => seen.push(accessKey) === 3 && over.abort(),
    onFailure: ({ message }) => seen.push(message),
    signal: over.signal,
  });
  await time.advance(1_799_000);
  expect(seen).toEqual(["first"]);
  await time.advance(61_000);
  await renewing;
  expect(seen).toEqual(["first", "down", "second"]);
});
