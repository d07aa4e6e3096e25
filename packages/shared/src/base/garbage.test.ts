import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { collectAfterSpending, collectGarbage } from "./garbage";

const MiB = 2 ** 20;

test("spent buffers are freed long before V8 would do it", () => {
  collectGarbage();
  const before = process.memoryUsage().arrayBuffers;
  let most = 0;
  for (let made = 0; made < 400; made++) {
    collectAfterSpending(new Uint8Array(MiB / 4).length);
    most = Math.max(most, process.memoryUsage().arrayBuffers - before);
  }
  expect(most).toBeLessThan(12 * MiB);
});

test("the process's other contexts get no gc function", () => {
  collectGarbage();
  expect(runInNewContext("typeof gc")).toBe("undefined");
});
