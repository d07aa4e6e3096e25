import { UsageError } from "@weft/shared/base/errors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseListenAddress } from "./address";
import { pointLine } from "./influx-lines";
import { parseInfluxUrl } from "./influx-url";

test.each([
  ["7762", "127.0.0.1", 7762],
  [":0", "127.0.0.1", 0],
  ["0.0.0.0:80", "0.0.0.0", 80],
  ["[::1]:7762", "::1", 7762],
])("%s listens on %s", (text, host, port) => expect(parseListenAddress(text)).toEqual({ host, port }));

test.each(["", "localhost", ":65536", "::1:80"])("refuses to listen on %j", (text) => {
  expect(() => parseListenAddress(text)).toThrow(UsageError);
});

test("an InfluxDB URL gives back its token, bucket and organisation", () => {
  const name = fc.string({ minLength: 1, unit: "grapheme" }).filter((text) => !/^\.\.?$/.test(text));
  fc.assert(
    fc.property(fc.string(), name, name, (...parts) => {
      const [token, bucket, org] = parts.map(encodeURIComponent);
      const target = parseInfluxUrl(`https://${token}@influx.example/${bucket}/${org}`);
      const { searchParams } = new URL(target.writeUrl);
      expect([target.token, searchParams.get("bucket"), searchParams.get("org")]).toEqual(parts);
    }),
  );
});

test("a bad InfluxDB URL is refused without its token", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."h:/?=&%#@ 1op") }), (rest) => {
      try {
        expect(parseInfluxUrl(`http://t0ken@${rest}`).writeUrl).not.toContain("t0ken");
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        expect(error.message).not.toContain("t0ken");
      }
    }),
  );
});

test("no tag breaks out of its place in a line", () => {
  const text = fc.string({ minLength: 1, unit: fc.constantFrom(...'a\\, =\n\r"é') });
  const token = String.raw`(?:\\[,= ]|[^,= \n\r])+(?<!\\)`;
  fc.assert(
    fc.property(text, text, (name, value) => {
      expect(pointLine("warp", [[name, value]], { n: "1i" }, 5n)).toMatch(
        new RegExp(`^warp,${token}=${token} n=1i 5$`),
      );
    }),
  );
});
