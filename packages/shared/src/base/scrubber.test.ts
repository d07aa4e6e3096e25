import fc from "fast-check";
import { expect, test } from "vitest";
import { Scrubber } from "./scrubber";

const secrets = fc.string({ unit: "grapheme-ascii", minLength: 14, maxLength: 60 }).map((text) => `Q${text}Z`);
const forms = {
  plain: (secret) => secret,
  url: encodeURIComponent,
  form: (secret) => new URLSearchParams({ a: secret }).toString().slice(2),
  json: (secret) => JSON.stringify(secret).slice(1, -1),
  xml: (secret) =>
    secret
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;")
      .replaceAll('"', "&quot;")
      .replaceAll("'", "&apos;"),
};

test.each(Object.entries(forms))("a secret goes in its %s form, and nothing else does", (_name, spell) => {
  fc.assert(
    fc.property(secrets, (secret) => {
      const scrubber = new Scrubber().add(secret);
      const text = `before${spell(secret)}after`;
      expect([scrubber.own(text), scrubber.quoted(text)]).toEqual(Array(2).fill("before*REDACTED*after"));
    }),
  );
});

test("a secret inside another leaves nothing of the longer one", () => {
  expect(new Scrubber().add("inner-secret", "an-inner-secret-and-more").quoted("an-inner-secret-and-more")).toBe(
    "*REDACTED*",
  );
});

test("a short secret goes from quoted text, and leaves weft's own names and figures whole", () => {
  const scrubber = new Scrubber().add("test", "12345678", "", undefined);
  expect(scrubber.quoted("key test, latest 12345678")).toBe("key *REDACTED*, latest *REDACTED*");
  expect(scrubber.own("--bucket=test 0.123456789")).toBe("--bucket=test 0.123456789");
});

test("quoted text loses the password of any URL", () => {
  expect(new Scrubber().quoted("see https://me:hunter2@host:1/a@b")).toBe("see https://me:*REDACTED*@host:1/a@b");
});
