import fc from "fast-check";
import { expect, test } from "vitest";
import { ListingGuard } from "./listing-guard";

function pagesUntilStopped(pageAt, most) {
  const guard = new ListingGuard();
  for (let page = 0; page < most; page++) if (guard.isEndless(...pageAt(page))) return page;
  return Infinity;
}

test("finds a circle of cursors or of pages within three times its length", () => {
  fc.assert(
    fc.property(fc.nat(50), fc.integer({ min: 1, max: 50 }), (lead, circle) => {
      const round = (page) => `${page < lead ? page : lead + ((page - lead) % circle)}`;
      expect(pagesUntilStopped((page) => [round(page), `${page}`], 1000)).toBeLessThanOrEqual(3 * (lead + circle));
      expect(pagesUntilStopped((page) => [`${page}`, round(page)], 1000)).toBeLessThanOrEqual(3 * (lead + circle));
    }),
  );
});

test("stops at endless empty pages, and not at a long listing with some", () => {
  expect(pagesUntilStopped((page) => [`${page}`, undefined], 5000)).toBe(1000);
  expect(pagesUntilStopped((page) => [`${page}`, page % 900 ? undefined : `${page}`], 5000)).toBe(Infinity);
});
