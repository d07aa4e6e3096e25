import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UsageError } from "../base/errors";
import { bracketed, parseAddress } from "./host-address";
import { expandHosts } from "./host-ranges";
import { LIMITS } from "./limits";

const hostLike = fc
  .array(fc.constantFrom(..."{}.,:[]%@/ 019afz-", "...", "{1...9}", "{0...999}", "http://", "::"), { maxLength: 30 })
  .map((parts) => parts.join(""));

function resultOrRefusal(parse, text) {
  try {
    return parse(text);
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
  }
}

describe("expandHosts", () => {
  test.each([
    ["a,b:9000", ["a", "b:9000"]],
    [" a , b ,", ["a", "b"]],
    ["s3-{8...10}:9000", ["s3-8:9000", "s3-9:9000", "s3-10:9000"]],
    ["n{08...10}", ["n08", "n09", "n10"]],
    ["n{09...011}", ["n009", "n010", "n011"]],
    ["n{9...b}", ["n9", "na", "nb"]],
    ["n{0f...11}", ["n0f", "n10", "n11"]],
    ["r{1...2}n{1...2}", ["r1n1", "r2n1", "r1n2", "r2n2"]],
    ["[fd00::{a...b}]:{1...1}", ["[fd00::a]:1", "[fd00::b]:1"]],
  ])("expands %j", (text, hosts) => expect(expandHosts(text)).toEqual(hosts));

  test("does not pad a range that starts at a lone 0", () => expect(expandHosts("n{0...10}")[1]).toBe("n1"));

  test.each([
    ["n{1..4}", "three dots"],
    ["n{4...1}", "{1...4}"],
    ["n{1...4", "unmatched"],
    ["n{1,2}", "no commas"],
    ["n{1...999999999}", "limit"],
    ["{1...999}{1...999}{1...999}{1...999}", "limit"],
    ["a{1...4000},b{1...4000}", "limit"],
    ["x".repeat(5000), "too long"],
  ])("refuses case %#", (text, reason) => expect(() => expandHosts(text)).toThrow(reason));

  test("gives each number of a range once, in order", () => {
    fc.assert(
      fc.property(fc.nat(100_000), fc.nat(50), (first, more) => {
        const numbers = expandHosts(`n{${first}...${first + more}}.test`).map((host) => Number(host.slice(1, -5)));
        expect(numbers).toEqual(Array.from({ length: more + 1 }, (_, step) => first + step));
      }),
    );
  });

  test("gives a bounded list without braces, or a refusal, for any text", () => {
    fc.assert(
      fc.property(fc.oneof(hostLike, fc.string({ unit: "binary" })), (text) => {
        const hosts = resultOrRefusal(expandHosts, text) ?? [];
        expect(hosts.length).toBeLessThanOrEqual(LIMITS.endpoints);
        expect(hosts.join("")).not.toMatch(/[{},]/);
      }),
    );
  });
});

describe("parseAddress", () => {
  test.each([
    ["S3.Example.test", { host: "s3.example.test" }],
    ["HTTPS://s3:443/", { scheme: "https", host: "s3", port: 443 }],
    ["[::1]:9000", { host: "::1", port: 9000 }],
    ["fe80::1%eth0", { host: "fe80::1%eth0" }],
  ])("reads %j", (text, address) => expect(parseAddress(text)).toEqual(address));

  test.each([
    ["s3:0", "1 to 65535"],
    ["s3:65536", "1 to 65535"],
    ["http://s3/bucket", "--bucket"],
    ["a:1 b:1", "commas"],
    ["[abc]:1", "IPv6"],
    ["user:secret@s3", /^(?!.*secret).*login/],
  ])("refuses %j", (text, reason) => expect(() => parseAddress(text)).toThrow(reason));

  test("reads back what it read, and refuses the rest", () => {
    fc.assert(
      fc.property(fc.oneof(hostLike, fc.ipV6(), fc.domain()), (text) => {
        const host = resultOrRefusal(parseAddress, text)?.host;
        if (host === undefined) return;
        expect(host).toMatch(/^[\w.:%-]+$/);
        expect(parseAddress(`${bracketed(host)}:9000`)).toEqual({ host, port: 9000 });
      }),
    );
  });
});
