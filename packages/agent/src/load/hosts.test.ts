import { expect, test } from "vitest";
import { HostPool } from "./hosts";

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
