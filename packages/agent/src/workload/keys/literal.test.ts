import { expect, test } from "vitest";
import { literalSource } from "./literal";

test("a divided sequence is covered once before any value repeats, however uneven the workers are", () => {
  const source = literalSource(
    {
      kind: "literal",
      bucket: { prefix: "b", suffix: "", divided: false },
      object: { prefix: "", suffix: "", divided: true, selector: { kind: "sequence", min: 1, max: 6 } },
      onePass: false,
    },
    { kind: "fixed", bytes: 1 },
    { agentIndex: 0, rank: 0, threads: 1, workers: { from: 0, to: 3 }, allWorkers: 3 },
    () => 0,
  );
  const keys = [2, 1, 2, 2, 2, 2, 2, 0].map((worker) => source.toWrite(worker)?.key);
  expect(keys).toEqual(["5", "3", "6", "1", "2", "4", "5", "1"]);
});
