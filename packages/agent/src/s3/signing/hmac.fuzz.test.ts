import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PrefixedHmac } from "./hmac";

test("each of several messages gets the HMAC that Node gives it", () => {
  const suffixes = fc.array(fc.string({ minLength: 64, maxLength: 64 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 64 }), fc.string({ maxLength: 200 }), suffixes, (key, prefix, suffixes) => {
      const hmac = new PrefixedHmac(Buffer.from(key), prefix, 64);
      for (const suffix of suffixes)
        expect(hmac.hex(suffix)).toBe(
          createHmac("sha256", key)
            .update(prefix + suffix)
            .digest("hex"),
        );
    }),
  );
});
