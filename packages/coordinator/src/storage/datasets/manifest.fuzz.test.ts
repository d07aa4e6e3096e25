import { readFileSync } from "node:fs";
import { WeftError } from "@weft/shared/base/errors";
import { bucketOf, namerOf } from "@weft/shared/plan/object-keys";
import { objectSetSchema } from "@weft/shared/plan/object-set";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseManifest, setOf } from "./manifest";

const text = readFileSync(new URL("../../../../../test/fixtures/dataset/format-1.json", import.meta.url), "utf8");
const fixture = JSON.parse(text);
const changed = (fields) => () => parseManifest(JSON.stringify({ ...fixture, ...fields }), "m.json");

test("a manifest of format 1 names the same objects as when it was written", () => {
  const manifest = parseManifest(text, "m.json");
  expect(manifest).toEqual(fixture);
  const { keys } = setOf(manifest, "bench");
  expect([0, 4, 998].map((index) => `${bucketOf(keys, index)}/${namerOf(keys)(index)}`)).toEqual([
    "bench/sets/00-k3x9q0w7m2ab/0.rnd",
    "bench-2/sets/9d-k3x9q0w7m2ab/4.rnd",
    "bench-3/sets/9c-k3x9q0w7m2ab/998.rnd",
  ]);
});

test("tells a newer, a damaged and a foreign document apart", () => {
  expect(changed({ format: 2 })).toThrow("Upgrade weft");
  expect(changed({ id: "" })).toThrow("is damaged (id:");
  expect(changed({ unwritten: [[0, 1001]] })).toThrow("is damaged (unwritten:");
  expect(() => parseManifest("null", "m.json")).toThrow("not a weft manifest");
  expect(() => parseManifest("<html>", "m.json")).toThrow("not a weft manifest");
});

test("any value in any field gives a valid set or a clear error", () =>
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(fixture)), fc.jsonValue(), (field, value) => {
      try {
        objectSetSchema.parse(setOf(changed({ [field]: value })(), "bench"));
      } catch (error) {
        expect(error).toBeInstanceOf(WeftError);
      }
    }),
  ));
