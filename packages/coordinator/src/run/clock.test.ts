import fc from "fast-check";
import { expect, test } from "vitest";
import { ClockEstimate } from "./clock";

test("the true offset lies within the stated uncertainty, under any delays and a drift of 40 ppm", () => {
  const delay = fc.double({ min: 0, max: 500, noNaN: true });
  const trips = fc.array(fc.tuple(delay, delay, fc.nat(100_000)), { minLength: 1 });
  fc.assert(
    fc.property(fc.integer(), trips, (firstOffsetMs, samples) => {
      const offsetAt = (ms) => firstOffsetMs + ms * 40e-6;
      const estimate = new ClockEstimate();
      let nowMs = 0;
      for (const [outMs, backMs, pauseMs] of samples) {
        const sentMs = nowMs + pauseMs;
        nowMs = sentMs + outMs + backMs;
        estimate.add({ sentMs, monotonicMs: sentMs + outMs + offsetAt(sentMs + outMs), wallMs: 0 }, nowMs);
        expect(Math.abs(estimate.offsetMs - offsetAt(nowMs))).toBeLessThan(estimate.uncertaintyMs(nowMs) + 0.05);
      }
    }),
  );
});

test("a slow round trip does not displace a quick one, though it shows a step of the wall clock", () => {
  const estimate = new ClockEstimate();
  estimate.add({ sentMs: 0, monotonicMs: 501, wallMs: 10_001 }, 2);
  estimate.add({ sentMs: 100, monotonicMs: 690, wallMs: 10_890 }, 200);
  expect([estimate.offsetMs, estimate.skewMs(10_000)]).toEqual([500, 700]);
});
