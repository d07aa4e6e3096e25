import { createHash, createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PrefixedHmac } from "./hmac";
import { Signature } from "./signatures";

const expected = (key, prefix, request) =>
  createHmac("sha256", key).update(prefix).update(createHash("sha256").update(request).digest("hex")).digest("hex");

test("requests of every length, signed together under prefixes of every length, agree with OpenSSL", () => {
  const key = Buffer.alloc(32, 7);
  for (let prefixLength = 0; prefixLength < 140; prefixLength++) {
    const prefix = "p".repeat(prefixLength);
    const hmac = new PrefixedHmac(key, prefix, 64);
    const requests = Array.from({ length: 10 }, (_, at) => "r".repeat(prefixLength + 140 * at));
    const signatures = requests.map((request) => new Signature(hmac, request));
    expect(signatures.map(({ hex }) => hex)).toEqual(requests.map((request) => expected(key, prefix, request)));
  }
});

const keys = fc.tuple(fc.uint8Array({ minLength: 32, maxLength: 32 }), fc.constantFrom(0, 69, 1200));
const requests = fc.record({
  text: fc.string({ unit: fc.constantFrom("a", "\n", "é", "日", "😀"), maxLength: 600, size: "max" }),
  changesKey: fc.nat(40).map((chance) => chance === 1),
  isNeededAtOnce: fc.nat(40).map((chance) => chance === 1),
});

test("any requests agree with OpenSSL, whenever the key changes and in whatever order they are needed", () =>
  fc.assert(
    fc.property(fc.tuple(keys, keys), fc.array(requests, { maxLength: 80, size: "max" }), (keys, requests) => {
      const hmacs = keys.map(([key, length]) => new PrefixedHmac(Buffer.from(key), "p".repeat(length), 64));
      let which = 0;
      const made = requests.map(({ text, changesKey, isNeededAtOnce }) => {
        if (changesKey) which = 1 - which;
        const signature = new Signature(hmacs[which], text);
        const right = expected(keys[which][0], "p".repeat(keys[which][1]), text);
        if (isNeededAtOnce) expect(signature.hex).toBe(right);
        return { signature, right };
      });
      for (const { signature, right } of made.toReversed()) expect(signature.hex).toBe(right);
    }),
  ));
