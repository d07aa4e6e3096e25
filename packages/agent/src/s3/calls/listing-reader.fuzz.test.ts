import fc from "fast-check";
import { expect, test } from "vitest";
import { ListingReader } from "./listing-reader";

function read(element, document, cuts = []) {
  const bytes = Buffer.from(document);
  const keys = [];
  const reader = new ListingReader(element, (key) => keys.push(key));
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let at = 1; at < edges.length; at++) reader.take(bytes, edges[at - 1], edges[at]);
  return { keys, rest: reader.rest() };
}

const text = fc
  .array(fc.constantFrom("Version>", "/Version>", "&lt;Version>", "/", "é", "日", " ", "a"), { maxLength: 5 })
  .map((pieces) => pieces.join(""));
const parts = fc.array(fc.tuple(fc.constantFrom("Version", "DeleteMarker", "NextKeyMarker", "OldVersion"), text));

test("a listing gives the same entries and the same rest wherever it is cut", () =>
  fc.assert(
    fc.property(parts, fc.array(fc.nat(), { maxLength: 40 }), (parts, cuts) => {
      const documentOf = (some) =>
        `<R>${some.map(([name, text]) => `<${name}><VersionId>v</VersionId><Key>${text}</Key></${name}>\n`).join("")}</R>`;
      const whole = documentOf(parts);
      expect(read("Version", whole, cuts)).toEqual({
        keys: parts.filter(([name]) => name === "Version").map(([, key]) => key.replaceAll("&lt;", "<")),
        rest: whole.replace(/<Version>.*?<\/Version>/g, ""),
      });
    }),
  ));

test("a page far longer than one piece is counted whole, and its marker may come last", () => {
  const entries = Array.from({ length: 5000 }, (_, at) => `<Contents><Key>${at}</Key></Contents>`).join("");
  expect(read("Contents", `<R>${entries}<NextContinuationToken>t</NextContinuationToken></R>`)).toEqual({
    keys: Array.from({ length: 5000 }, (_, at) => String(at)),
    rest: "<R><NextContinuationToken>t</NextContinuationToken></R>",
  });
});

test("a page that never ends is refused", () => {
  const reader = new ListingReader("Contents", () => {});
  const entry = Buffer.from(`<Contents>${"a".repeat(2 ** 20)}</Contents>`);
  expect(() => {
    for (let times = 0; times < 40; times++) reader.take(entry, 0, entry.length);
  }).toThrow("document passes");
});
