import { expect, test } from "vitest";
import { Failure } from "../s3/http1/failure";
import { HostPool } from "./hosts";

const REFUSED = new Failure("connection refused", "refused");

function poolOf(hostSelect, offset = 0) {
  const events = [];
  const endpoints = ["a", "b", "c"].map((host) => ({ host, port: 80 }));
  const pool = new HostPool({ endpoints, hostSelect }, offset, ({ code, host }) => events.push(`${code} ${host}`));
  /** Makes operations one after another, and gives the names of their hosts. */
  const use = (count, nowMs, failureOn = {}) =>
    Array.from({ length: count }, () => {
      const host = pool.pick(nowMs);
      pool.release(host, failureOn[host.endpoint.host], nowMs);
      return host.endpoint.host;
    }).join("");
  return { pool, events, use };
}

test.each([
  ["weighed", "cacaca"],
  ["roundrobin", "cabcab"],
])("while b is busy, %s picks %s", (hostSelect, order) => {
  const { pool, use } = poolOf(hostSelect, 1);
  expect([pool.pick(0).endpoint.host, use(6, 0)]).toEqual(["b", order]);
});

test.each(["weighed", "roundrobin"])(
  "under %s a host that failed three times gets only probes until it answers",
  (hostSelect) => {
    const { events, use } = poolOf(hostSelect);
    const probesAt = (nowMs) => use(9, nowMs, { b: REFUSED }).replace(/[ac]/g, "").length;
    expect([0, 249, 250, 749, 750].map(probesAt)).toEqual([3, 0, 1, 0, 1]);
    expect(use(9, 1750).replace(/[ac]/g, "")).toBe("bbb");
    expect(events).toEqual(["host-down http://b", "host-up http://b"]);
  },
);

test("a host that answers with errors is not down, and when all are down all are used", () => {
  const { events, use } = poolOf("weighed");
  expect([use(12, 0, { b: new Failure("503 SlowDown", "", 503) }), events]).toEqual(["abc".repeat(4), []]);
  expect(use(15, 0, { a: REFUSED, b: REFUSED, c: REFUSED })).toBe("abc".repeat(5));
});

test.each(["weighed", "roundrobin"])("the hosts to warm are the ones picked next, under %s", (hostSelect) => {
  const endpoints = Array.from({ length: 7 }, (_, at) => ({ host: `h${at}.example`, port: 80 }));
  const pool = new HostPool({ endpoints, hostSelect }, 3, () => {});
  for (let used = 0; used < 10; used++) {
    const { upcoming } = pool;
    const picked = [pool.pick(0), pool.pick(0), pool.pick(0)];
    expect(picked).toEqual(upcoming.slice(0, 3));
    for (const host of picked.toReversed()) pool.release(host, undefined, 0);
  }
});
