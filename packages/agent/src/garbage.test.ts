import { expect, test } from "vitest";
import { collectGarbage, countSpentBuffer } from "./garbage";

const MiB = 2 ** 20;

test("counted buffers are freed long before V8 would do it", () => {
  collectGarbage();
  const before = process.memoryUsage().arrayBuffers;
  let most = 0;
  for (let made = 0; made < 400; made++) {
    countSpentBuffer(new Uint8Array(MiB / 4).length);
    most = Math.max(most, process.memoryUsage().arrayBuffers - before);
  }
  expect(most).toBeLessThan(12 * MiB);
});
