import { expect, test } from "vitest";
import { keepKeysFresh } from "./renewal";

test("keys are fetched again until the run is over, and a spell of failures is told once", async () => {
  const over = new AbortController();
  const answers = ["first", undefined, undefined, "second"];
  const seen = [];
  await keepKeysFresh({
    async renew() {
      const accessKey = answers.shift();
      if (!accessKey) throw new Error("down");
      return { accessKey, secretKey: "secret", expiresAtMs: Date.now() + 1000 };
    },
    apply: ({ accessKey }) => seen.push(accessKey) === 3 && over.abort(),
    onFailure: ({ message }) => seen.push(message),
    signal: over.signal,
  });
  expect(seen).toEqual(["first", "down", "second"]);
});
