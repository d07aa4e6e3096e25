import type { Plan } from "@weft/shared/plan/plan";
import { expect, test } from "vitest";
import { StageProgress } from "./stage-progress";

test("well past the deadline, progress says what it waits for", () => {
  const stage = new StageProgress({ stages: [{ groups: [] }] } as unknown as Plan, 0, 0, 5000);
  expect(stage.figures(6000)).not.toContain("waiting");
  expect(stage.figures(9000)).toBe("9s, 0 errors, 0 done, waiting for requests in flight (--timeout bounds that)");
});
