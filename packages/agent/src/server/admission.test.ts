import { parsePlan } from "@weft/shared/plan/plan";
import { expect, test } from "vitest";
import { objectionTo, parseHostRule } from "./admission";

const S3 = { host: "s3.example", port: 9000 };
const COMPUTED = { kind: "computed", buckets: ["bench"], id: "abcd1234", count: 0 };
const literal = (bucket) => ({ kind: "literal", bucket, object: { prefix: "key" } });

function objection(rules, target, keys = COMPUTED) {
  const plan = parsePlan({
    runId: "abcd1234",
    seed: 0,
    agents: 1,
    target: { endpoints: [S3], credentials: { kind: "anonymous" }, ...target },
    setup: { buckets: [] },
    sets: [{ keys }],
    stages: [{ name: "", phase: "measured", groups: [] }],
  });
  return objectionTo(plan, { allowHosts: rules.split(" ").map(parseHostRule) });
}

test.each([
  ["S3.example", "s3.EXAMPLE", true],
  ["s3.example:9000", "s3.example", true],
  ["s3.example:9001", "s3.example", false],
  ["s3.example", "s3.example.other.example", false],
  ["*.example", "a.s3.example", true],
  ["*.s3.example", "s3.example", false],
  ["*.s3.example", "xs3.example", false],
  ["*.2.7", "192.0.2.7", false],
  ["192.0.2.0/25", "192.0.2.127", true],
  ["192.0.2.0/25", "192.0.2.128", false],
  ["192.0.2.0/25", "192.0.2.1.example", false],
  ["[2001:db8::1]:9000", "2001:db8:0::1", true],
  ["2001:db8::/64", "2001:db8:1::1", false],
])("the rule %s and the host %s: %s", (rule, host, allowed) => {
  expect(parseHostRule(rule)(host.toLowerCase(), 9000)).toBe(allowed);
});

test.each([
  ["a second endpoint", { endpoints: [S3, { host: "other.example", port: 80 }] }, "other.example:80"],
  ["a resolved address", { endpoints: [{ ...S3, address: "192.0.2.1" }] }, "192.0.2.1:9000"],
  ["a proxy", { endpoints: [{ ...S3, proxy: "https://user:pass@proxy.example" }] }, "proxy.example:443"],
  ["a bucket's host name", { lookup: "host" }, "bench.s3.example:9000"],
  [
    "a public base",
    { publicBase: { endpoint: { host: "web.example", port: 80 }, tls: false, path: "/" } },
    "web.example:80",
  ],
])("%s needs an entry of its own", (_what, target, place) => {
  expect(objection("s3.example", target)).toBe(`${place} is not among its --allow-host entries`);
  expect(objection(`s3.example ${place}`, target)).toBeUndefined();
});

test("spelled-out buckets pass a wildcard only as host names", () => {
  const numbered = literal({ prefix: "b", selector: { kind: "sequence", min: 1, max: 9 } });
  expect(objection("s3.example *.s3.example", { lookup: "host" }, numbered)).toBeUndefined();
  expect(objection("s3.example b1.s3.example b_.s3.example", { lookup: "host" }, numbered)).toContain("b{N}.s3");
  expect(objection("s3.example *.s3.example", { lookup: "host" }, literal({ prefix: "other.example/" }))).toMatch(
    /^other\.example\/\.s3\.example:\d+ is not among/,
  );
});

test("a plan for the null server contacts no endpoint", () => {
  expect(objection("other.example", { nullServer: true })).toBeUndefined();
});

test.each(["192.0.2.0/33", "s3.example/8", "two words"])("%s is no rule", (text) => {
  expect(() => parseHostRule(text)).toThrow(text);
});
