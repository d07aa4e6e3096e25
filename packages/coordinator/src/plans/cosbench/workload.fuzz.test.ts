import { readFileSync } from "node:fs";
import { UsageError } from "@weft/shared/base/errors";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileWorkload } from "./compile";
import { parseSelector } from "./selectors";
import { parseWorkload } from "./workload";

const TARGET = { endpoints: [{ host: "127.0.0.1", port: 9000 }], credentials: { kind: "anonymous" } };
const SAMPLE = readFileSync("test/fixtures/cosbench/mixed.xml", "utf8");
const ignore = () => {};

test("a damaged workload compiles or is refused as bad input", () => {
  const piece = fc.oneof(
    fc.string({ maxLength: 4 }),
    fc.constantFrom(
      "<",
      ">",
      '"',
      "&",
      ";",
      "=",
      "0",
      "99999999999",
      "<!--",
      "<![CDATA[",
      "<?",
      "<__proto__/>",
      "&#0;",
    ),
  );
  const edit = fc.tuple(fc.nat(SAMPLE.length), fc.nat(8), piece);
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const text = edits.reduce((sofar, [at, cut, put]) => sofar.slice(0, at) + put + sofar.slice(at + cut), SAMPLE);
      try {
        compileWorkload(parseWorkload(text, "w.xml", ignore), TARGET, 1, ignore);
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
  );
});

test("a selector gives back its bounds, however it is spaced", () => {
  const bound = fc.integer({ min: 1, max: 2 ** 31 - 1 });
  fc.assert(
    fc.property(fc.constantFrom("u", "r", "s"), bound, bound, fc.constantFrom("", " ", "\t"), (form, a, b, gap) => {
      const [min, max] = [Math.min(a, b), Math.max(a, b)];
      const text = [form, "(", min, ",", max, ")"].join(gap);
      expect(parseSelector(text)).toEqual({ form, ranges: [{ min, max, weight: 1 }] });
    }),
  );
});
