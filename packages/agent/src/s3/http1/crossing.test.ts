import { expect, test } from "vitest";
import { crossedRequest } from "./crossing";

const BUSY = { idleMs: 0, survivedIdleMs: 0, afterMs: 1, roundTripMs: 1, wasRejected: false, wasOneWrite: true };

test.each([
  ["a close of a busy connection", {}, false],
  ["a close whose request the server's system rejected", { wasRejected: true }, true],
  ["the same in mid-upload", { wasRejected: true, wasOneWrite: false }, false],
  [
    "the same at the start of an upload, after a pause",
    { wasRejected: true, wasOneWrite: false, idleMs: 5000, survivedIdleMs: 4900 },
    true,
  ],
  ["a close after the longest pause so far", { idleMs: 60_000, survivedIdleMs: 1000 }, true],
  ["a close after a usual pause", { idleMs: 1000, survivedIdleMs: 1000 }, false],
  ["a close that comes late", { idleMs: 60_000, afterMs: 900 }, false],
  ["the same on a long path", { idleMs: 60_000, afterMs: 500, roundTripMs: 300 }, true],
])("%s crossed the request: %$", (_, close, crossed) => expect(crossedRequest({ ...BUSY, ...close })).toBe(crossed));
